#include "partitions/readers/hdf5_file.hpp"

#include <fmt/format.h>

namespace partita::detail {

Hdf5File::Hdf5File(const std::filesystem::path& path)
    : origin_{path.string()}, file_(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)) {
  if (file_ < 0)
    fail("is an HDF5 file that cannot be opened; is it cut short, or still being written?");
}

bool Hdf5File::has_dataset(const char* name) const {
  return H5Lexists(file_, name, H5P_DEFAULT) > 0;
}

bool Hdf5File::has_attribute(const char* group, const char* name) const {
  return H5Aexists_by_name(file_, group, name, H5P_DEFAULT) > 0;
}

std::vector<std::int64_t> Hdf5File::dataset(const char* name, std::int64_t most) const {
  const Handle data(H5Dopen2(file_, name, H5P_DEFAULT));
  const hssize_t count = H5Sget_simple_extent_npoints(Handle(H5Dget_space(data)));
  require(count >= 0, name);
  if (count > most) fail(fmt::format("its '{}' has more values than the limit of {}", name, most));
  std::vector<std::int64_t> values(count);
  require(H5Dread(data, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) >= 0, name);
  return values;
}

std::vector<std::int64_t> Hdf5File::wholes(const char* group, const char* name,
                                           std::int64_t count) const {
  const Handle attribute(H5Aopen_by_name(file_, group, name, H5P_DEFAULT, H5P_DEFAULT));
  require(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == count, name);
  std::vector<std::int64_t> values(count);
  require(H5Aread(attribute, H5T_NATIVE_INT64, values.data()) >= 0, name);
  return values;
}

std::string Hdf5File::text(const char* group, const char* name) const {
  const Handle attribute(H5Aopen_by_name(file_, group, name, H5P_DEFAULT, H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute));
  require(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1 &&
              H5Tget_class(type) == H5T_STRING,
          name);
  if (H5Tis_variable_str(type) <= 0) {
    std::string text(H5Tget_size(type), '\0');
    require(H5Aread(attribute, type, text.data()) >= 0, name);
    return text.substr(0, text.find('\0'));
  }
  char* held = nullptr;
  require(H5Aread(attribute, type, static_cast<void*>(&held)) >= 0, name);
  std::string text = held != nullptr ? held : "";
  H5free_memory(held);
  return text;
}

void Hdf5File::require(bool succeeded, const char* name) const {
  if (!succeeded)
    fail(fmt::format("its '{}' is missing, damaged, or not of the expected size", name));
}

}  // namespace partita::detail
