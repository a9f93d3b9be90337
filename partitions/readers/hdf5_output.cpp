// The blocks in Parthenon's .phdf and .rhdf files and Athena++'s .athdf. No field is read.
#include <fmt/format.h>

#include "partitions/block_tree.hpp"
#include "partitions/readers/deck_dialect.hpp"
#include "partitions/readers/formats.hpp"
#include "partitions/readers/hdf5_file.hpp"

namespace partita::detail {
namespace {

std::vector<ListedBlock> blocks_in(const Hdf5File& file, const Origin& origin) {
  const std::vector<std::int64_t> levels = file.dataset("Levels", limits::partitions);
  const std::vector<std::int64_t> locations =
      file.dataset("LogicalLocations", 3 * limits::partitions);
  if (locations.size() != 3 * levels.size())
    file.fail("its 'LogicalLocations' does not hold three numbers for each block");
  std::vector<ListedBlock> blocks;
  for (std::size_t n = 0; n < levels.size(); ++n) {
    const Point location{locations[3 * n], locations[3 * n + 1], locations[3 * n + 2]};
    const auto [least, most] = std::minmax_element(location.begin(), location.end());
    if (levels[n] < 0 || levels[n] >= limits::levels || *least < 0 || *most > limits::index)
      file.fail(fmt::format("block {} has a level or a location that is out of range", n));
    blocks.push_back({static_cast<int>(levels[n]), location, origin});
  }
  return blocks;
}

}  // namespace

LayoutFile read_hdf5_output(const std::filesystem::path& path) {
  const Hdf5File file(path);
  const Origin origin{path.string()};
  const bool is_parthenon = file.has_attribute("/Info", "RootGridSize");
  if (!file.has_dataset("LogicalLocations") ||
      !(is_parthenon || file.has_attribute("/", "RootGridSize")))
    file.fail(
        "is an HDF5 file, but not a Parthenon or Athena++ output of a mesh: it lacks "
        "'LogicalLocations' or 'RootGridSize'. Give a .phdf, .rhdf or .athdf file");
  const char* info = is_parthenon ? "/Info" : "/";
  const std::vector<std::int64_t> cells = file.wholes(info, "RootGridSize", 3);
  const std::vector<std::int64_t> written = file.wholes(info, "MeshBlockSize", 3);
  const std::vector<ListedBlock> blocks = blocks_in(file, origin);

  // MeshBlockSize counts ghost cells if they were written, so the root grid gives the true size.
  BlockMesh mesh;
  mesh.dimensions = cells[2] > 1 ? 3 : cells[1] > 1 ? 2 : 1;
  mesh.roots = roots_of(blocks, mesh.dimensions);
  for (int axis = 0; axis < mesh.dimensions; ++axis) {
    mesh.block[axis] = cells[axis] / mesh.roots[axis];
    if (mesh.block[axis] < 1 || cells[axis] % mesh.roots[axis] != 0 ||
        written[axis] < mesh.block[axis])
      file.fail("holds a slice, a sum or a part of the mesh; give an output of the whole mesh");
  }
  LayoutFile result{layout_of(mesh, blocks, origin),
                    {},
                    is_parthenon ? "a Parthenon HDF5 output" : "an Athena++ HDF5 output",
                    {},
                    true};

  MeshOptions& options = result.layout.mesh();
  if (is_parthenon && file.has_attribute("/Input", "File")) {
    Deck deck(file.text("/Input", "File"), origin.source + " (its deck)");
    options = DeckDialect(deck).mesh_options(mesh.dimensions, result.layout.size());
  }
  const std::int64_t ghosts =
      is_parthenon ? file.wholes(info, "NGhost", 1)[0] : (written[0] - mesh.block[0]) / 2;
  if (ghosts > 0 && ghosts <= 1024) options.ghosts = static_cast<int>(ghosts);
  return result;
}

}  // namespace partita::detail
