#pragma once

#include <filesystem>
#include <fstream>

namespace partita {

// A file that is replaced whole or not at all. Opening it before a run shows that it can be
// written.
// "-" is standard output. Throws InputError.
class OutputFile {
 public:
  explicit OutputFile(const std::string& name);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  std::ostream& stream();
  void commit();

 private:
  [[noreturn]] void fail(const std::string& cause) const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path draft_;  // empty for a device or a pipe, which is written in place
  std::ofstream file_;
};

}  // namespace partita
