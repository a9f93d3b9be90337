#include "partitions/exchange/builder.hpp"

#include <map>

namespace partita::detail {
namespace {

std::array<int, 3> narrowed(const Point& point) {
  return {static_cast<int>(point[0]), static_cast<int>(point[1]), static_cast<int>(point[2])};
}

template <class Item>
void start_lists_up_to(ListByView<Item>& list, int view) {
  while (static_cast<int>(list.first.size()) <= view)
    list.first.push_back(static_cast<int>(list.items.size()));
}

void start_lists_up_to(ExchangeStage& stage, int view) {
  start_lists_up_to(stage.regions, view);
  start_lists_up_to(stage.split_cells, view);
  start_lists_up_to(stage.slopes, view);
}

}  // namespace

std::size_t ExchangeBuilder::HashOfShape::operator()(const RegionShape& shape) const {
  auto hash = static_cast<std::size_t>(shape.kind) * 8 + shape.mirrored;
  for (int axis = 0; axis < 3; ++axis)
    hash = ((hash * 1021 + shape.extent[axis]) * 7 + shape.ratio[axis]) * 7 + shape.skipped[axis];
  return hash;
}

ExchangeBuilder::ExchangeBuilder(int rank, int views, std::size_t expected_regions)
    : rank_(rank), views_(views) {
  plan_.local.regions.items.reserve(expected_regions);
  start_lists_up_to(plan_.pack, 0);
}

void ExchangeBuilder::begin(const Holder& view) {
  if (view.rank == rank_) end_views_before(view.block);
}

void ExchangeBuilder::end_views_before(int view) {
  start_lists_up_to(plan_.local, view);
  start_lists_up_to(plan_.unpack, view);
}

void ExchangeBuilder::add(const Transit& transit) {
  const BlockCell from = fetched(transit.from, transit.read, transit.to.rank);
  plan_.takes_means = plan_.takes_means || transit.kind == RegionShape::Kind::means;
  if (transit.to.rank != rank_) return;
  (transit.from.rank == rank_ ? plan_.local : plan_.unpack)
      .regions.items.push_back({from, transit.to.at(transit.cells.lo), shape_of(transit)});
}

Region ExchangeBuilder::own_copy(const Holder& to, const Box& cells, const Holder& from,
                                 const Point& read) {
  const auto i = static_cast<int>(cells.extent(0));
  const auto j = static_cast<int>(cells.extent(1));
  const auto k = static_cast<int>(cells.extent(2));
  RecentCopy& recent = recent_copies_[(i + 61U * j + 1021U * k) % recent_copy_count];
  if (recent.extent[0] != i || recent.extent[1] != j || recent.extent[2] != k)
    recent = {{i, j, k}, shape_of({to, cells, from, cells})};
  return {from.at(read), to.at(cells.lo), recent.shape};
}

void ExchangeBuilder::add_split_cell(const Holder& to, const Point& cell, Mirrored mirrored,
                                     const std::vector<Part>& parts, double volume) {
  const auto first = static_cast<int>(plan_.split_parts.size());
  for (const Part& part : parts) {
    const BlockCell from = fetched(part.from, part.read, to.rank);
    const auto [i, j, k] = narrowed(part.read.extents());
    if (to.rank == rank_) plan_.split_parts.push_back({from, {i, j, k}, part.cell_volume});
  }
  plan_.takes_means = true;
  if (to.rank != rank_) return;
  const bool is_local = std::all_of(parts.begin(), parts.end(),
                                    [&](const Part& part) { return part.from.rank == rank_; });
  (is_local ? plan_.local : plan_.unpack)
      .split_cells.items.push_back(
          {to.at(cell), first, static_cast<int>(plan_.split_parts.size()), volume, mirrored});
}

ExchangeBuilder::Patch ExchangeBuilder::add_patch(int rank, const Box& cells,
                                                  const std::vector<Box>& missing) {
  if (rank != rank_) return {{rank, 0, cells.lo}};
  Patch patch{{rank, add_buffer_block(cells, Use::patch, rank).block, cells.lo}, -1, late_count()};
  if (missing.empty()) return patch;
  patch.first_mask = static_cast<int>(plan_.masks.size());
  plan_.masks.resize(plan_.masks.size() + cells.cells(), 1);
  for (const Box& hole : missing)
    for_each_point(hole, [&](const Point& cell) {
      plan_.masks[patch.first_mask + offset_in(cells, cell)] = 0;
    });
  return patch;
}

void ExchangeBuilder::add_slopes(const Patch& patch, const Transit& transit) {
  if (transit.to.rank != rank_) return;
  (late_count() == patch.late_before ? plan_.local : plan_.unpack)
      .slopes.items.push_back({patch.holder.at(transit.read.lo), transit.to.at(transit.cells.lo),
                               shape_of(transit), patch.first_mask});
}

std::size_t ExchangeBuilder::late_count() const {
  return plan_.unpack.regions.items.size() + plan_.unpack.split_cells.items.size();
}

// Returns where rank `reader` finds these cells, which matters only if that is this rank. If the
// cells pass between this rank and another, it adds their mirror, and on the sender their packing.
BlockCell ExchangeBuilder::fetched(const Holder& from, const Box& read, int reader) {
  if (from.rank == reader) return from.at(read.lo);
  if (reader == rank_) return add_buffer_block(read, Use::received, from.rank);
  if (from.rank == rank_)
    plan_.pack.regions.items.push_back({from.at(read.lo), add_buffer_block(read, Use::sent, reader),
                                        shape_of({from, read, from, read})});
  return {};
}

BlockCell ExchangeBuilder::add_buffer_block(const Box& cells, Use use, int rank) {
  plan_.buffer_block_cells.push_back(cells);
  stretches_.emplace_back(use, rank);
  return {~static_cast<int>(stretches_.size() - 1), {}};
}

int ExchangeBuilder::shape_of(const Transit& transit) {
  const RegionShape shape{narrowed(transit.cells.extents()), narrowed(transit.ratios),
                          narrowed(transit.skipped), transit.kind, transit.mirrored};
  const auto [known, is_new] = shape_numbers_.try_emplace(shape, plan_.shapes.size());
  if (is_new) plan_.shapes.push_back(shape);
  return known->second;
}

void ExchangeBuilder::place_buffer_blocks() {
  std::map<Stretch, BufferStretch> all;
  plan_.buffer_blocks.reserve(stretches_.size());
  for (std::size_t n = 0; n < stretches_.size(); ++n) {
    const Box& cells = plan_.buffer_block_cells[n];
    std::int64_t& filled = all[stretches_[n]].cells;
    plan_.buffer_blocks.push_back({0, 0, filled, static_cast<int>(cells.extent(0)),
                                   static_cast<int>(cells.extent(0) * cells.extent(1))});
    filled += cells.cells();
  }
  for (auto& [key, stretch] : all) {
    stretch = {key.second, plan_.buffer_cells,
               ceil_div(stretch.cells, buffer_alignment) * buffer_alignment};
    plan_.buffer_cells += stretch.cells;
    if (key.first != Use::patch)
      (key.first == Use::sent ? plan_.sent : plan_.received).push_back(stretch);
  }
  for (std::size_t n = 0; n < stretches_.size(); ++n) {
    const BufferStretch& stretch = all[stretches_[n]];
    plan_.buffer_blocks[n].cells_before_stretch = stretch.cells_before;
    plan_.buffer_blocks[n].cells_of_stretch = stretch.cells;
  }
}

ExchangePlan ExchangeBuilder::finish() && {
  end_views_before(views_);
  start_lists_up_to(plan_.pack, 1);
  place_buffer_blocks();
  return std::move(plan_);
}

}  // namespace partita::detail
