#include "miniapp/oracle/interfaces.hpp"

namespace partita {

std::optional<Interfaces::Cell> Interfaces::Around::coarser_cell(const Point& cell) const {
  if (holders_.empty() || holder_of(cell) < 0) return std::nullopt;
  const int partition = holder_of(cell);
  const Layout& layout = all_->own_.whole();
  const Share* share = all_->own_.share();
  const Point ratios =
      layout.ratios_between(layout[partition].level, layout[tile_.partition].level);
  const Point inside = all_->canvases_.wrapped(tile_, cell);
  return Cell{share != nullptr ? share->owners[partition] : 0, partition,
              coarsened({inside, inside}, ratios).lo, 1 / box_of_size(ratios).volume()};
}

Interfaces::Around Interfaces::around(const CanvasTile& tile) const {
  const Layout& layout = own_.whole();
  const Partition& own = layout[tile.partition];
  std::vector<int> found;
  bool is_covered = false;
  for (int level = own.level + 1; level < layout.level_count(); ++level)
    is_covered |= !canvases_.index().find(
        level, refined(own.box, layout.ratios_between(own.level, level)), 0, found);

  Around around;
  around.all_ = this;
  around.tile_ = tile;
  around.frame_ = grown(tile.cells, 1, layout.dimensions());
  for_each_point(around.frame_, [&](const Point& cell) {
    around.holders_.push_back(!is_covered && intersects(own.box, {cell, cell})
                                  ? Around::no_other_level
                                  : holder_of(canvases_.wrapped(tile, cell), own.level, found));
  });
  return around;
}

int Interfaces::holder_of(const Point& cell, int own_level, std::vector<int>& found) const {
  const Layout& layout = own_.whole();
  for (int level = layout.level_count() - 1; level >= 0; --level) {
    const Box seen = level > own_level
                         ? refined({cell, cell}, layout.ratios_between(own_level, level))
                         : coarsened({cell, cell}, layout.ratios_between(level, own_level));
    if (canvases_.index().find(level, seen, 0, found)) continue;
    return level > own_level   ? Around::finer_box
           : level < own_level ? found.front()
                               : Around::no_other_level;
  }
  return Around::no_other_level;
}

}  // namespace partita
