// The list of blocks that Athena++ and AthenaK write with -m, for gnuplot.
#include <fmt/format.h>

#include "partitions/block_tree.hpp"
#include "partitions/readers/deck.hpp"
#include "partitions/readers/formats.hpp"

namespace partita::detail {
namespace {

struct BlockList {
  std::vector<ListedBlock> blocks;
  int dimensions = 0;
};

// "#  Logical level 3, location = (1 0 2)"
void read_place(std::string_view line, ListedBlock& block) {
  const auto words = words_of(line, " \t#,=()");
  if (words.size() != 7)
    throw InputError(block.origin, "expected a level and a location, but found " + excerpt(line));
  block.level =
      static_cast<int>(whole_within(words[2], 0, limits::levels - 1, "the level", block.origin));
  for (int axis = 0; axis < 3; ++axis)
    block.location[axis] =
        whole_within(words[4 + axis], 0, limits::index, "a location", block.origin);
}

// Each block has a line with its number and cost, one with its place, and then its corners in
// space. The file goes level by level; the numbers give the code's own order.
BlockList list_blocks(std::string_view text, const std::string& source) {
  BlockList list;
  std::map<std::int64_t, ListedBlock> by_number;
  std::vector<std::string_view> title;
  for (int line_number = 1; !text.empty(); ++line_number) {
    const std::string_view line = trimmed(take_line(text));
    if (starts_with(line, "#MeshBlock")) {
      title = words_of(line, " \t=");
    } else if (starts_with(line, "#") && contains(line, "Logical level") && title.size() > 1) {
      ListedBlock block{0, {}, {source, line_number}, parse_real(title.back())};
      read_place(line, block);
      const std::int64_t number =
          whole_within(title[1], 0, limits::partitions - 1, "a block's number", block.origin);
      if (!by_number.emplace(number, block).second)
        throw InputError(block.origin, fmt::format("block {} is repeated", number));
    } else if (list.dimensions == 0 && !starts_with(line, "#")) {
      list.dimensions = static_cast<int>(words_of(line.substr(0, line.find('#'))).size());
    }
  }
  for (auto& numbered : by_number) list.blocks.push_back(std::move(numbered.second));
  if (list.blocks.empty() || list.dimensions < 2 || list.dimensions > 3)
    throw InputError({source}, "starts as mesh_structure.dat does, but holds no whole block");
  return list;
}

}  // namespace

LayoutFile read_mesh_structure(std::string_view text, const std::string& source,
                               const std::vector<DeckChange>& changes) {
  auto [blocks, dimensions] = list_blocks(text, source);
  // Logical levels count from one block over the whole mesh, and the root grid's is not recorded.
  int coarsest = limits::levels;
  bool costs_differ = false;
  for (const ListedBlock& block : blocks) {
    coarsest = std::min(coarsest, block.level);
    costs_differ = costs_differ || block.cost != blocks[0].cost;
  }
  for (ListedBlock& block : blocks) {
    block.level -= coarsest;
    if (!costs_differ) block.cost.reset();
  }

  Parameters given;
  for (const DeckChange& change : changes) given.change(change);
  BlockMesh mesh{dimensions, roots_of(blocks, dimensions)};
  LayoutFile file{Layout(), {}, "a mesh_structure.dat", {}, true};
  std::string assumed;
  for (int axis = 0; axis < dimensions; ++axis) {
    const std::string key = fmt::format("meshblock/nx{}", axis + 1);
    const Parameter* cells = given.find(key);
    mesh.block[axis] = cells != nullptr
                           ? whole_within(cells->value, 1, limits::index, cells->key, cells->origin)
                           : 16;
    if (cells == nullptr) assumed += fmt::format(" --set {}=16", key);
  }
  given.require_changes_used();
  if (!assumed.empty())
    file.warn({source},
              "does not hold the size of a block, so 16 cells a side is "
              "ASSUMED; give yours in place of" +
                  assumed);
  file.layout = layout_of(mesh, blocks, {source});
  return file;
}

}  // namespace partita::detail
