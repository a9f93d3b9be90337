// What Kokkos calls. The types follow its C interface for tools, which is the same from 3.4 to 5.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <mutex>

#include "miniapp/backend/environment.hpp"
#include "profiler/recorder.hpp"

namespace partita::profile {
namespace {

// Neither this nor a recorder is ever destroyed, since a static View is freed after main() returns.
struct Process {
  std::filesystem::path folder;
  bool chose_folder = false;
  std::uint64_t tools_version = 0;
  Fencing fencing;
  pthread_key_t thread_key{};

  std::mutex mutex;
  std::vector<Recorder*> idle;  // of threads that have ended
  bool failed = false;
};

Process& process = *new Process;
thread_local Recorder* own_recorder = nullptr;

// A new record in a file of its own, mapped until the process ends. Throws std::system_error.
Record& create_record(const std::filesystem::path& folder) {
  std::array<char, 65> host{};
  gethostname(host.data(), host.size() - 1);
  const std::string name = host.data() + ("-" + std::to_string(getpid()));

  std::filesystem::create_directories(folder);
  std::string path = folder / (name + "-XXXXXX" + record_extension);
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
  name.copy(record.process.data(), record.process.size() - 1);
  for (int kind = 0; kind < kinds; ++kind) record.entries[kind].kind = static_cast<Kind>(kind);
  record.entries_used = kinds;
  record.format = Record::this_format;
  return record;
}

Recorder* take_recorder() {
  const std::lock_guard lock(process.mutex);
  Recorder* recorder = nullptr;
  if (!process.idle.empty()) {
    recorder = process.idle.back();
    process.idle.pop_back();
  } else if (!process.failed) {
    try {
      recorder = new Recorder(create_record(process.folder), process.fencing);
      recorder->record().tools_version = process.tools_version;
    } catch (const std::exception& error) {
      process.failed = true;
      std::fprintf(stderr, "partita: the profile lacks some threads or all: %s\n", error.what());
    }
  }
  pthread_setspecific(process.thread_key, recorder);
  return recorder;
}

void release_recorder(void* recorder) {
  const std::lock_guard lock(process.mutex);
  process.idle.push_back(static_cast<Recorder*>(recorder));
  own_recorder = nullptr;
}

// A child would write into its parent's files.
void forget_recorders() {
  process.idle.clear();
  own_recorder = nullptr;
  process.mutex.unlock();
}

template <class Event>
void record(const Event& event) {
  if (own_recorder == nullptr) own_recorder = take_recorder();
  if (own_recorder != nullptr) event(*own_recorder);
}

void start(std::uint64_t tools_version) {
  const char* folder = std::getenv(folder_variable);
  process.chose_folder = folder == nullptr;
  process.folder = folder != nullptr ? folder : "partita-profile-" + std::to_string(getpid());
  std::error_code ignored;
  process.folder = std::filesystem::absolute(process.folder, ignored);
  if (const char* interval = std::getenv(fence_variable)) {
    process.fencing.interval = std::strtoull(interval, nullptr, 10);
    process.fencing.is_asked_for = true;
  }
  process.tools_version = tools_version;
  pthread_key_create(&process.thread_key, release_recorder);
  pthread_atfork([] { process.mutex.lock(); }, [] { process.mutex.unlock(); }, forget_recorders);

  const auto from_openmp = [](const char* name) {
    return reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, name));
  };
  process.fencing.in_parallel = from_openmp("omp_in_parallel");
  // Kokkos starts its backends before its tools, so the count is the one that it set.
  const auto threads = from_openmp("omp_get_max_threads");
  record([&](Recorder& to) {
    to.record().openmp_threads = threads != nullptr ? threads() : 0;
    to.record().launched_ranks = launched_ranks();
  });
}

void finish() {
  record([](Recorder& to) {
    to.now();
    to.record().finalised = 1;
    if (process.chose_folder)
      std::fprintf(stderr, "partita: to see the profile, run: partita profile --from '%s'\n",
                   process.folder.c_str());
  });
}

void begin_kernel(const char* label, std::uint32_t device_id, bool reduces) {
  record([&](Recorder& to) { to.begin_kernel(label, device_id, reduces); });
}

void end_kernel() {
  record([](Recorder& to) { to.end_kernel(); });
}

void end(Kind kind) {
  record([&](Recorder& to) { to.end(kind); });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

struct SpaceHandle {
  char name[64];
};

struct ToolSettings {
  bool requires_global_fencing;
  bool padding[255];
};

struct ToolInterface {
  void (*fence)(std::uint32_t);
  void (*padding[31])();
};

using Id = std::uint64_t;

void kokkosp_init_library(int, std::uint64_t version, std::uint32_t, void*) { start(version); }
void kokkosp_finalize_library() { finish(); }

// Kokkos would otherwise fence before and after every launch and region.
void kokkosp_request_tool_settings(std::uint32_t, ToolSettings* settings) {
  settings->requires_global_fencing = false;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): Kokkos passes it so
void kokkosp_provide_tool_programming_interface(std::uint32_t, ToolInterface actions) {
  process.fencing.kokkos_fence = actions.fence;
}

void kokkosp_begin_parallel_for(const char* label, std::uint32_t device_id, Id*) {
  begin_kernel(label, device_id, /*reduces=*/false);
}
void kokkosp_begin_parallel_reduce(const char* label, std::uint32_t device_id, Id*) {
  begin_kernel(label, device_id, /*reduces=*/true);
}
void kokkosp_begin_parallel_scan(const char* label, std::uint32_t device_id, Id*) {
  begin_kernel(label, device_id, /*reduces=*/true);
}
void kokkosp_end_parallel_for(Id) { end_kernel(); }
void kokkosp_end_parallel_reduce(Id) { end_kernel(); }
void kokkosp_end_parallel_scan(Id) { end_kernel(); }

void kokkosp_push_profile_region(const char* label) {
  record([&](Recorder& to) { to.begin(Kind::region, label, 0); });
}
void kokkosp_pop_profile_region() { end(Kind::region); }

void kokkosp_profile_event(const char* event) {
  record([&](Recorder& to) { to.mark(event); });
}

void kokkosp_begin_fence(const char* label, std::uint32_t device_id, Id*) {
  record([&](Recorder& to) { to.begin(Kind::fence, label, device_id); });
}
void kokkosp_end_fence(Id) { end(Kind::fence); }

void kokkosp_begin_deep_copy(SpaceHandle, const char* destination, const void*, SpaceHandle,
                             const char*, const void*, std::uint64_t bytes) {
  record([&](Recorder& to) { to.begin(Kind::deep_copy, destination, 0, bytes); });
}
void kokkosp_end_deep_copy() { end(Kind::deep_copy); }

void kokkosp_allocate_data(SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
  record([&](Recorder& to) { to.allocate(label, bytes); });
}
void kokkosp_deallocate_data(SpaceHandle, const char* label, const void*, std::uint64_t) {
  record([&](Recorder& to) { to.free(label); });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace partita::profile
