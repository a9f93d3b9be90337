#include "partitions/exchange/flux_faces.hpp"

#include <map>

#include "partitions/exchange/value_planner.hpp"
#include "partitions/leaves.hpp"

namespace partita::detail {
namespace {

class FluxFaceFinder {
 public:
  FluxFaceFinder(const OwnedLayout& leaves, SourceFinder& finder)
      : leaves_(leaves), finder_(finder), builder_(leaves.rank, 1) {
    builder_.begin({leaves.rank, 0, {}});  // the faces need no lists of their own
  }

  // For the faces that this leaf shares with finer ones.
  void add_side(int leaf, int axis, int side) {
    const Layout& layout = leaves_.layout;
    const Partition& coarse = layout[leaf];
    const Image beyond =
        finder_.images_of(beyond_face(coarse.box, axis, 2 * side - 1, 1), coarse.level).front();
    const auto inner_cells = [&](const Box& outer) {
      Point back{};
      back[axis] = 1 - 2 * side;
      return shifted(beyond.cells_for(outer), back);
    };

    std::map<Point, std::vector<ExchangeBuilder::Part>> split_faces;
    for (int level = coarse.level + 1; level < layout.level_count(); ++level) {
      Point across = finder_.ratios(coarse.level, level);
      Box layer = refined(beyond.inside, across);
      layer.lo[axis] = layer.hi[axis] = side == 1 ? layer.lo[axis] : layer.hi[axis];
      const double width = 1.0 / static_cast<double>(across[axis]);
      const Point ratios = across;
      across[axis] = 1;
      for (const int fine : leaves_.index.meeting(level, layer)) {
        const Box cells = intersection(layer, layout[fine].box);
        const Holder from = add_face(fine, cells, axis, 1 - side, width, /*is_coarse=*/false);
        const auto children_of = [&](const Box& outer) {
          return intersection(cells, refined(outer, ratios));
        };
        const Box touched = coarsened(cells, ratios);
        Box whole = whole_coarse_cells(cells, ratios);
        whole.lo[axis] = whole.hi[axis] = touched.lo[axis];
        std::vector<Box> partly_shared{touched};
        if (!whole.empty()) {
          const Holder to = add_coarse_face(leaf, inner_cells(whole), axis, side);
          builder_.add(
              {to, inner_cells(whole), from, children_of(whole), RegionShape::Kind::means, across});
          subtract(partly_shared, whole);
        }
        for (const Box& outer : partly_shared)
          for_each_point(outer, [&](const Point& cell) {
            split_faces[inner_cells({cell, cell}).lo].push_back(
                {from, children_of({cell, cell}), 1 / box_of_size(across).volume()});
          });
      }
    }
    for (const auto& [cell, parts] : split_faces)
      builder_.add_split_cell(add_coarse_face(leaf, {cell, cell}, axis, side), cell, 0, parts, 1);
  }

  FluxFaces finish() && {
    FluxFaces found{std::move(faces_), std::move(builder_).finish()};
    found.exchange.number = -1;
    found.exchange.fills_views = false;
    return found;
  }

 private:
  Holder add_face(int leaf, const Box& cells, int axis, int side, double width, bool is_coarse) {
    const Holder& view = leaves_.holders[leaf];
    const Holder block{view.rank, static_cast<int>(faces_.size()), cells.lo};
    if (leaves_.owns(leaf))
      faces_.push_back({shifted(cells, negated(view.corner)), view.block,
                        leaves_.layout[leaf].level, axis, side, width, is_coarse});
    return block;
  }

  Holder add_coarse_face(int leaf, const Box& cells, int axis, int side) {
    return add_face(leaf, cells, axis, side, 1, /*is_coarse=*/true);
  }

  const OwnedLayout& leaves_;
  SourceFinder& finder_;
  ExchangeBuilder builder_;
  std::vector<FluxFace> faces_;
};

}  // namespace

FluxFaces plan_flux_faces(const OwnedLayout& mesh, const std::array<bool, 3>& periodic) {
  Layout layout = mesh.layout.subset({});
  std::vector<Holder> holders;
  for (const Leaf& leaf : leaves_of(mesh.layout, mesh.index)) {
    layout.add(leaf.cells, mesh.layout[leaf.partition].level);
    holders.push_back(mesh.holders[leaf.partition]);
  }
  const OwnedLayout leaves{std::move(layout), std::move(holders), mesh.rank, mesh.views};
  SourceFinder finder(leaves.layout, leaves.index, {{1, 1, 1}, periodic, /*coupled=*/true});

  const std::vector<bool> needed = boxes_to_plan(leaves, finder);
  FluxFaceFinder faces(leaves, finder);
  for (int leaf = 0; leaf < leaves.layout.size(); ++leaf)
    if (needed[leaf] && leaves.layout[leaf].level + 1 < leaves.layout.level_count())
      for (int axis = 0; axis < leaves.layout.dimensions(); ++axis)
        for (const int side : {0, 1}) faces.add_side(leaf, axis, side);
  return std::move(faces).finish();
}

}  // namespace partita::detail
