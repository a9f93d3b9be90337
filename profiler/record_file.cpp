#include "profiler/record_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

namespace partita::profile {

Record& create_record(const std::filesystem::path& folder) {
  std::array<char, 65> host{};
  gethostname(host.data(), host.size() - 1);
  const std::string process = host.data() + ("-" + std::to_string(getpid()));

  std::filesystem::create_directories(folder);
  std::string path = folder / (process + "-XXXXXX" + record_extension);
  const int file = mkstemps(path.data(), static_cast<int>(std::strlen(record_extension)));
  if (file < 0) throw std::system_error(errno, std::generic_category(), path);

  // The room is claimed now, since a full disk would later kill the program at a store.
  int error = posix_fallocate(file, 0, sizeof(Record));
  void* memory = nullptr;
  if (error == 0)
    memory = mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) error = errno;
  close(file);
  if (error != 0) {
    unlink(path.c_str());
    throw std::system_error(error, std::generic_category(), path);
  }

  Record& record = *static_cast<Record*>(memory);
  process.copy(record.process.data(), record.process.size() - 1);
  for (int kind = 0; kind < kinds; ++kind) record.entries[kind].kind = static_cast<Kind>(kind);
  record.entries_used = kinds;
  record.format = Record::this_format;
  return record;
}

}  // namespace partita::profile
