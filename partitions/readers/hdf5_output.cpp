// The blocks in Parthenon's .phdf and .rhdf files and Athena++'s .athdf. No field is read.
#include <fmt/format.h>
#include <hdf5.h>

#include "partitions/block_tree.hpp"
#include "partitions/readers/deck_dialect.hpp"
#include "partitions/readers/formats.hpp"

namespace partita::detail {
namespace {

// Reads whole numbers and text. Every failure is an InputError.
class Hdf5File {
 public:
  explicit Hdf5File(const std::filesystem::path& path)
      : origin_{path.string()}, file_(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)) {
    if (file_ < 0)
      fail("is an HDF5 file that cannot be opened; is it cut short, or still being written?");
  }

  bool has_dataset(const char* name) const { return H5Lexists(file_, name, H5P_DEFAULT) > 0; }

  bool has_attribute(const char* group, const char* name) const {
    return H5Aexists_by_name(file_, group, name, H5P_DEFAULT) > 0;
  }

  std::vector<std::int64_t> dataset(const char* name, std::int64_t most) const {
    const Handle data(H5Dopen2(file_, name, H5P_DEFAULT));
    const hssize_t count = H5Sget_simple_extent_npoints(Handle(H5Dget_space(data)));
    require(count >= 0, name);
    if (count > most)
      fail(fmt::format("its '{}' has more values than the limit of {}", name, most));
    std::vector<std::int64_t> values(count);
    require(H5Dread(data, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) >= 0,
            name);
    return values;
  }

  std::vector<std::int64_t> wholes(const char* group, const char* name, std::int64_t count) const {
    const Handle attribute(H5Aopen_by_name(file_, group, name, H5P_DEFAULT, H5P_DEFAULT));
    require(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == count, name);
    std::vector<std::int64_t> values(count);
    require(H5Aread(attribute, H5T_NATIVE_INT64, values.data()) >= 0, name);
    return values;
  }

  std::string text(const char* group, const char* name) const {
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

  void require(bool succeeded, const char* name) const {
    if (!succeeded)
      fail(fmt::format("its '{}' is missing, damaged, or not of the expected size", name));
  }

  Quiet quiet_;
  Origin origin_;
  Handle file_;
};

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
