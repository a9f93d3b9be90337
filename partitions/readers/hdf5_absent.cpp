// Stands in for hdf5_output.cpp in a build without HDF5.
#include "partitions/readers/formats.hpp"

namespace partita::detail {

LayoutFile read_hdf5_output(const std::filesystem::path& file) {
  throw InputError({file.string()},
                   "is an HDF5 file, but this Partita was built without HDF5; install it and build "
                   "again, or give the run's input deck");
}

}  // namespace partita::detail
