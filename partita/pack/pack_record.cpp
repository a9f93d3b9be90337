#include "partita/pack/pack_record.hpp"

#include <algorithm>
#include <atomic>
#include <stdexcept>

namespace partita::detail {

std::int64_t ViewMemory::span() const {
  std::int64_t last = 0;
  for (int index = 0; index < most_view_rank; ++index)
    last += std::int64_t{extents[index] - 1} * strides[index];
  return size() == 0 ? 0 : last + 1;
}

std::uint64_t PackRecord::next_number() {
  static std::atomic<std::uint64_t> packs{0};
  return ++packs;
}

bool PackRecord::overlaps(const PackRecord& other) const {
  const std::lock_guard lock(mutex_);
  if (const auto known = known_overlaps_.find(other.number); known != known_overlaps_.end())
    return known->second;

  // By address. Where one View ends and another starts, the end comes first.
  std::vector<std::tuple<std::uintptr_t, int, int>> edges;
  for (const int side : {0, 1}) {
    const PackRecord& pack = side == 0 ? *this : other;
    for (const ViewMemory& view : pack.views) {
      if (view.size() == 0) continue;
      const auto start = reinterpret_cast<std::uintptr_t>(view.data);
      edges.emplace_back(start, +1, side);
      edges.emplace_back(start + view.span() * pack.value.bytes, -1, side);
    }
  }
  std::sort(edges.begin(), edges.end());
  std::array<int, 2> open{};
  bool meet = false;
  for (const auto& [address, change, side] : edges) {
    open[side] += change;
    meet = meet || (open[0] > 0 && open[1] > 0);
  }
  constexpr std::size_t most_known = 256;  // the others may be packed anew in every step
  if (known_overlaps_.size() == most_known) known_overlaps_.clear();
  return known_overlaps_[other.number] = meet;
}

void PackRecord::refuse_span() const {
  throw std::length_error("partita::pack: View " + std::to_string(views.size()) +
                          " spans more elements than an int can count; chop its box");
}

void PackRecord::settle(std::optional<IndexOrder> stated) {
  if (stated)
    order = *stated;
  else
    find_order_from_strides();
  shape_ = shape_with(std::min(rank, 3));
  if (rank == 2 || rank == 3) shape_with_components_ = shape_with(rank - 1);
}

// i is whichever outer index has the shorter stride.
void PackRecord::find_order_from_strides() {
  const auto first_where = [&](auto is_shorter) {
    return std::find_if(views.begin(), views.end(), [&](const ViewMemory& view) {
      return view.size() > 1 && is_shorter(view.strides[0], view.strides[rank - 1]);
    });
  };
  const auto i_first = first_where(std::less());
  const auto i_last = first_where(std::greater());
  order = i_first != views.end() ? IndexOrder::ijk : IndexOrder::kji;
  if (i_first != views.end() && i_last != views.end())
    mixed_orders = "by its strides, View " + std::to_string(i_first - views.begin()) +
                   " of the pack is indexed (i, j, k, c), but View " +
                   std::to_string(i_last - views.begin()) + " is indexed (c, k, j, i)";
}

FieldShape PackRecord::shape_with(int axes) const {
  const auto index_of = [&](int axis) { return order == IndexOrder::ijk ? axis : rank - 1 - axis; };
  FieldShape shape;
  shape.cells.reserve(views.size());
  shape.components.reserve(views.size());
  for (const ViewMemory& view : views) {
    FieldShape::Cells& cells = shape.cells.emplace_back(FieldShape::Cells{1, 1, 1});
    for (int axis = 0; axis < axes; ++axis) {
      cells[axis] = view.extents[index_of(axis)];
      if (cells[axis] > 1)
        shape.longest_stride =
            std::max(shape.longest_stride,
                     static_cast<std::size_t>(view.strides[index_of(axis)]) * value.bytes);
    }
    shape.components.push_back(rank > axes ? view.extents[index_of(axes)] : 1);
    shape.has_even_components &= shape.components.back() == shape.components.front();
  }
  return shape;
}

}  // namespace partita::detail
