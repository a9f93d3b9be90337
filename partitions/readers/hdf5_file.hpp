// Reads whole numbers and text from an HDF5 file. Every failure is an InputError.
#pragma once

#include <hdf5.h>

#include <filesystem>
#include <vector>

#include "partitions/input_error.hpp"

namespace partita::detail {

class Hdf5File {
 public:
  explicit Hdf5File(const std::filesystem::path& path);

  bool has_dataset(const char* name) const;
  bool has_attribute(const char* group, const char* name) const;

  std::vector<std::int64_t> dataset(const char* name, std::int64_t most) const;
  std::vector<std::int64_t> wholes(const char* group, const char* name, std::int64_t count) const;
  std::string text(const char* group, const char* name) const;

  [[noreturn]] void fail(const std::string& cause) const { throw InputError(origin_, cause); }

 private:
  // Owns anything that the library opens.
  class Handle {
   public:
    explicit Handle(hid_t id) : id_(id) {}
    ~Handle() {
      if (id_ >= 0) H5Idec_ref(id_);
    }
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    operator hid_t() const { return id_; }

   private:
    hid_t id_;
  };

  // The library would print its own stack of errors beside ours.
  class Quiet {
   public:
    Quiet() {
      H5Eget_auto2(H5E_DEFAULT, &printer_, &data_);
      H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    }
    ~Quiet() { H5Eset_auto2(H5E_DEFAULT, printer_, data_); }
    Quiet(const Quiet&) = delete;
    Quiet& operator=(const Quiet&) = delete;

   private:
    H5E_auto2_t printer_ = nullptr;
    void* data_ = nullptr;
  };

  void require(bool succeeded, const char* name) const;

  Quiet quiet_;
  Origin origin_;
  Handle file_;
};

}  // namespace partita::detail
