#include "miniapp/support/output_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <iostream>

#include "partitions/input_error.hpp"

namespace partita {
namespace {

namespace fs = std::filesystem;

bool is_open_as(const fs::path& path, int descriptor) {
  struct stat named {};
  struct stat open {};
  return path != "/dev/null" && stat(path.c_str(), &named) == 0 && fstat(descriptor, &open) == 0 &&
         named.st_dev == open.st_dev && named.st_ino == open.st_ino;
}

// Unlike weakly_canonical alone, this follows a link to a file that is yet to be written.
fs::path resolved(fs::path path) {
  constexpr int most_links = 40;
  std::error_code ignored;
  for (int links = 0; links < most_links && fs::is_symlink(path, ignored); ++links)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  const fs::path found = fs::weakly_canonical(fs::absolute(path), ignored);
  return found.empty() ? path : found;
}

// A new file beside the target, which goes unless it takes the target's place.
class Draft {
 public:
  explicit Draft(const fs::path& target)
      : path_(target.parent_path() / (".partita-" + std::to_string(getpid()))),
        file_(path_, std::ios::binary) {}
  ~Draft() { unlink(path_.c_str()); }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  std::ofstream& file() { return file_; }

  bool replace(const fs::path& target) {
    file_.close();
    struct stat old {};
    if (stat(target.c_str(), &old) == 0) chmod(path_.c_str(), old.st_mode);
    return file_ && rename(path_.c_str(), target.c_str()) == 0;
  }

 private:
  fs::path path_;
  std::ofstream file_;
};

}  // namespace

OutputFile::OutputFile(std::string name) : name_(std::move(name)), target_(name_) {
  // A file that the shell has opened for us, as in `>> log`, must be added to and not replaced.
  if (name_ == "-" || is_open_as(target_, STDOUT_FILENO)) {
    kind_ = Kind::standard_output;
    return;
  }
  std::error_code ignored;  // the attempt to write gives the reason
  const fs::file_status status = fs::status(target_, ignored);
  if (fs::is_directory(status) || !target_.has_filename()) fail(std::strerror(EISDIR));
  if (fs::exists(status) && access(name_.c_str(), W_OK) != 0) fail(std::strerror(errno));
  if (is_open_as(target_, STDERR_FILENO) || target_.parent_path() == "/dev/fd" ||
      target_.parent_path() == "/proc/self/fd" ||
      (fs::exists(status) && !fs::is_regular_file(status))) {
    kind_ = Kind::stream;
    return;
  }
  target_ = resolved(target_);  // so that a symbolic link stays one
  if (Draft probe(target_); !probe.file()) fail(std::strerror(errno));
}

bool OutputFile::is_same_as(const fs::path& other) const {
  if (is_standard_output()) return other == "-" || is_open_as(other, STDOUT_FILENO);
  std::error_code ignored;
  return target_ != "/dev/null" &&
         (fs::equivalent(target_, other, ignored) || target_ == resolved(other));
}

void OutputFile::write(const std::function<void(std::ostream&)>& fill) const {
  const auto write_to = [&](std::ostream& out) {
    if (out) fill(out);
    if (!out.flush()) fail(std::strerror(errno));
  };
  if (kind_ == Kind::standard_output) {
    write_to(std::cout);
  } else if (kind_ == Kind::stream) {
    std::ofstream stream(target_, std::ios::binary | std::ios::app);
    write_to(stream);
  } else {
    Draft draft(target_);
    write_to(draft.file());
    if (!draft.replace(target_)) fail(std::strerror(errno));
  }
}

void OutputFile::fail(const std::string& cause) const {
  throw InputError({name_}, "cannot be written: " + cause);
}

}  // namespace partita
