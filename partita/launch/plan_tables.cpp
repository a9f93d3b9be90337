#include "partita/launch/plan_tables.hpp"

#include <limits>
#include <stdexcept>
#include <utility>

#include "partita/support/text.hpp"

namespace partita::detail {
namespace {

constexpr int plan_streams = 4;

void require_int_range(double indices, const std::string& what, const char* advice) {
  if (indices > std::numeric_limits<int>::max())
    throw std::length_error("partita::Plan: " + what + " would overflow an int, with " +
                            three_digits(indices) + " indices; " + advice);
}

[[maybe_unused]] PlacedBlockTiling host_tiling(const IntBox& box, std::int64_t grain, bool whole) {
  const Extents extents{box.extent[0], box.extent[1], box.extent[2]};
  return {box, whole ? BlockTiling(extents, Point{extents.i, extents.j, extents.k})
                     : BlockTiling(extents, grain)};
}

template <class Tiling>
void list_chunks(PlanTables& plan) {
  const std::int64_t grain =
      on_gpu ? SpacedTiling::depth : host_grain(plan.cells, plan.space.concurrency(), 16);
  require_int_range(static_cast<double>(plan.cells) / static_cast<double>(grain * lanes),
                    "the table of chunks", "divide the boxes among several plans");
  std::vector<Tiling> tilings(plan.boxes.size());
  std::vector<PieceSize> sizes(plan.boxes.size());
  for (int b = 0; b < plan.box_count(); ++b) {
    if (plan.boxes[b].cells() == 0) continue;
    if constexpr (std::is_same_v<Tiling, SpacedTiling>)
      tilings[b] = SpacedTiling(plan.boxes[b]);
    else
      tilings[b] = host_tiling(plan.boxes[b], grain, plan.strategy.pattern == Pattern::box_loop);
    sizes[b] = {ceil_div(tilings[b].items(), lanes), plan.boxes[b].cells()};
  }
  plan.tilings = copy_to(plan.space, "tilings", tilings);
  plan.chunks = {plan.space, sizes};
}

void list_rows(PlanTables& plan) {
  double rows = 0;
  for (const IntBox& box : plan.boxes) rows += box.rows();
  require_int_range(rows, "a league with a team for each row", "use the fused strategy");
  std::vector<int> box_of_row;
  for (int b = 0; b < plan.box_count(); ++b) {
    box_of_row.insert(box_of_row.end(), plan.boxes[b].rows(), b);
    plan.rows_before.push_back(static_cast<int>(box_of_row.size()));
  }
  plan.box_of_row = copy_to(plan.space, "boxes of rows", box_of_row);
  plan.first_row = copy_to(plan.space, "first rows", plan.rows_before);
}

void number_regions(PlanTables& plan) {
  for (int b = 0; b < plan.whole_boxes(); ++b)
    plan.host_numbers.resize(plan.regions->first[b + 1], b);
  plan.device_numbers = copy_to(plan.space, "boxes of regions", plan.host_numbers);
}

// A GPU makes these sooner than the host could make and copy them.
struct FindPartDivisors {
  const BoxPart* parts;
  PartDivisors* divisors;

  KOKKOS_FUNCTION void operator()(int n) const {
    const int* const extent = parts[n].cells.extent;
    if (extent[0] > 0) divisors[n] = {Divisor(extent[0]), Divisor(extent[1])};
  }
};

// The next `count` items of an allocation.
template <class T>
Array<T> take_array(std::byte*& memory, std::size_t count) {
  return Array<T>(reinterpret_cast<T*>(std::exchange(memory, memory + count * sizeof(T))), count);
}

void place_parts(PlanTables& plan, const std::vector<BoxPart>& parts,
                 const std::vector<SplitBox>& split, std::size_t partial_bytes) {
  const std::size_t divided = on_gpu ? parts.size() : 0;
  plan.reduction_memory =
      allocate_on<std::byte>(plan.space, "parts of boxes",
                             partial_bytes + bytes_of(parts).size() +
                                 divided * sizeof(PartDivisors) + bytes_of(split).size());
  std::byte* next = plan.reduction_memory.data();
  plan.partials = take_array<std::byte>(next, partial_bytes);
  plan.parts = take_array<BoxPart>(next, parts.size());
  plan.part_divisors = take_array<PartDivisors>(next, divided);
  plan.split_boxes = take_array<SplitBox>(next, split.size());
  Kokkos::deep_copy(plan.space, bytes_of(plan.parts), bytes_of(parts));
  if (!split.empty()) Kokkos::deep_copy(plan.space, bytes_of(plan.split_boxes), bytes_of(split));
  if (divided > 0)
    Kokkos::parallel_for("partita::divisors of parts",
                         Kokkos::RangePolicy<Space>(plan.space, 0, divided),
                         FindPartDivisors{plan.parts.data(), plan.part_divisors.data()});
  fence(plan.space);
}

// Large boxes are split until there are enough parts to keep the device busy.
void list_parts(PlanTables& plan, const std::vector<Box>& boxes) {
  const std::int64_t enough_parts = on_gpu ? 2048 : 16 * plan.space.concurrency();
  const std::int64_t most_cells = std::max<std::int64_t>(plan.cells / enough_parts, 8192);
  // A vector needs no barrier to join its values, but it takes more parts to fill the device.
  const auto most_for_vector = std::clamp<std::int64_t>(plan.cells / 16384, 64, 1024);
  std::vector<BoxPart> parts;
  parts.reserve(plan.whole_boxes() + 2 * (plan.cells / most_cells));
  std::vector<SplitBox> split;
  int slots = 0;
  for (int b = 0; b < plan.whole_boxes(); ++b) {
    const int first = plan.regions ? plan.regions->first[b] : b;
    const int end = plan.regions ? plan.regions->first[b + 1] : b + 1;
    if (end == first || (end == first + 1 && plan.boxes[first].cells() <= most_cells)) {
      parts.push_back({end == first ? IntBox() : plan.boxes[first], b, -1});
      continue;
    }
    const int first_slot = slots;
    for (int entry = first; entry < end; ++entry)
      if (!boxes[entry].empty())
        for (const Box& part : box_pieces(boxes[entry], most_cells))
          parts.push_back({IntBox::of(part), b, slots++});
    split.push_back({b, first_slot, slots});
  }
  const auto is_small = [&](const BoxPart& part) {
    return !on_gpu || part.cells.cells() <= most_for_vector;
  };
  plan.large_parts =
      static_cast<int>(parts.end() - std::partition(parts.begin(), parts.end(), is_small));
  if (!on_gpu)
    for (const BoxPart& part : parts)
      plan.cost_before_part.push_back(plan.cost_before_part.back() + chunk_overhead +
                                      part.cells.cells());
  place_parts(plan, parts, split, std::max(slots, 64) * most_value_bytes);
}

}  // namespace

PlanTables::PlanTables(const Space& space, const std::vector<Box>& boxes, PatternAndPolicy strategy,
                       std::optional<RegionsByBox> regions)
    : space(space), strategy(strategy), boxes(int_boxes(boxes)), regions(std::move(regions)) {
  if (this->regions && !this->regions->numbers_regions) number_regions(*this);
  for (const IntBox& box : this->boxes) cells += box.cells();
  const Pattern pattern = strategy.pattern;
  if (pattern == Pattern::box_loop && on_gpu)
    throw std::invalid_argument(
        "partita::Plan: box-loop gives whole boxes to a host's threads; on a GPU use team-per-box");
  // A host launch blocks, so there each thread is an instance, and takes whole boxes.
  if (pattern == Pattern::instances && !on_gpu) this->strategy = {Pattern::box_loop, Policy::range};

  if (pattern == Pattern::padded) {
    require_int_range(padded_cells(this->boxes, strategy.policy),
                      "a range padded to the largest box",
                      "use the fused strategy, which needs no padding");
    padded = padded_box(this->boxes, strategy.policy);
  }
  if (pattern == Pattern::team_per_row) list_rows(*this);
  if (pattern == Pattern::instances && on_gpu)
    streams = std::make_unique<InstanceSet>(space, plan_streams);
  if (uses_chunks())
    list_chunks<CellTiling>(*this);
  else if (!strategy.launches_each_box())
    device_boxes = copy_to(space, "boxes", this->boxes);
  list_parts(*this, boxes);
  if (on_gpu) reserve_team_scratch(space);
}

}  // namespace partita::detail
