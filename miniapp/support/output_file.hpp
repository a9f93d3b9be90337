#pragma once

#include <filesystem>
#include <functional>
#include <ostream>

namespace partita {

// A file that is replaced whole or not at all. "-" is standard output. Throws InputError.
class OutputFile {
 public:
  // Shows that the file can be written, and leaves nothing behind.
  explicit OutputFile(std::string name);

  void write(const std::function<void(std::ostream&)>& fill) const;

  const std::string& name() const { return name_; }
  bool is_standard_output() const { return kind_ == Kind::standard_output; }

  // Through any links. Nothing is the same as /dev/null, which any number of outputs may share.
  bool is_same_as(const std::filesystem::path& other) const;

 private:
  enum class Kind { standard_output, stream, file };

  [[noreturn]] void fail(const std::string& cause) const;

  std::string name_;
  std::filesystem::path target_;
  Kind kind_ = Kind::file;
};

}  // namespace partita
