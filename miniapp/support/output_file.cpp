#include "miniapp/support/output_file.hpp"

#include <unistd.h>

#include <cstring>
#include <iostream>

#include "partitions/input_error.hpp"

namespace partita {

namespace fs = std::filesystem;

OutputFile::OutputFile(const std::string& name) : name_(name), target_(name) {
  if (name == "-") return;
  std::error_code ignored;  // opening the file gives the reason
  const fs::file_status status = fs::status(target_, ignored);
  if (fs::is_regular_file(status)) {
    if (access(name.c_str(), W_OK) != 0) fail(std::strerror(errno));
    target_ = fs::canonical(target_);  // so that a symbolic link stays one
  }
  static int drafts = 0;
  if (target_.has_filename() && (fs::is_regular_file(status) || !fs::exists(status)))
    draft_ = target_.parent_path() /
             (".partita-" + std::to_string(getpid()) + "-" + std::to_string(drafts++));
  file_.open(draft_.empty() ? target_ : draft_, std::ios::binary);
  if (!file_) fail(std::strerror(errno));
  if (fs::is_regular_file(status)) fs::permissions(draft_, status.permissions(), ignored);
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

std::ostream& OutputFile::stream() { return name_ == "-" ? std::cout : file_; }

void OutputFile::commit() {
  if (!stream().flush()) fail(std::strerror(errno));
  std::error_code error;
  if (!draft_.empty()) fs::rename(draft_, target_, error);
  if (error) fail(error.message());
}

void OutputFile::fail(const std::string& cause) const {
  throw InputError({name_}, "cannot be written: " + cause);
}

}  // namespace partita
