#include "miniapp/fields/cells.hpp"

namespace partita {
namespace {

constexpr std::int64_t run_cells = 8192;

template <class T>
struct WeightedValue {
  const T* values;
  int component;
  bool is_weighted;  // by the seeds

  KOKKOS_FUNCTION double operator()(const SeededCell& cell) const {
    return values[cell.stored] * (is_weighted ? seed(cell.i, cell.j, cell.k, component) : 1);
  }
};

std::vector<Cells::Region> own_cells(const Storage& storage) {
  std::vector<Cells::Region> regions;
  regions.reserve(storage.layout.size());
  for (int b = 0; b < storage.layout.size(); ++b)
    regions.push_back({storage.blocks[b], storage.layout[b].box});
  return regions;
}

// Each frame is cut where it crosses a periodic side.
std::vector<Cells::Region> frames_of(const Storage& storage, const HaloRules& rules) {
  const std::vector<Box> domains = storage.layout.whole().domains();
  std::vector<Cells::Region> regions;
  for (int b = 0; b < storage.layout.size(); ++b) {
    const StoredBlock& frame = storage.blocks[b];
    const Box& domain = domains[storage.layout[b].level];
    Box period = frame.cells;
    Point periods{};  // that the frame may reach beyond the domain
    for (int axis = 0; axis < storage.layout.dimensions(); ++axis) {
      if (!rules.periodic[axis]) continue;
      period.lo[axis] = domain.lo[axis];
      period.hi[axis] = domain.hi[axis];
      periods[axis] = ceil_div(rules.widest(), domain.extent(axis));
    }
    for_each_point(grown({}, periods), [&](const Point& image) {
      const Point away = product(image, domain.extents());
      const Box part = intersection(frame.cells, shifted(period, away));
      if (!part.empty()) regions.push_back({frame, part, negated(away)});
    });
  }
  return regions;
}

}  // namespace

ExpectedValues::ExpectedValues(const std::vector<double>& values, int components)
    : cells_(static_cast<std::int64_t>(values.size()) / components),
      values_(upload("expected values", values)) {}

ExpectedValues::ExpectedValues(const std::vector<std::vector<double>>& by_component)
    : cells_(by_component.empty() ? 0 : static_cast<std::int64_t>(by_component[0].size())),
      values_(allocate<double>("expected values", std::int64_t(by_component.size()) * cells_)) {
  for (int c = 0; c < static_cast<int>(by_component.size()); ++c)
    Kokkos::deep_copy(bytes_of(Array<double>(values_.data() + c * cells_, cells_)),
                      bytes_of(by_component[c]));
}

Cells::Cells(const Storage& storage) : Cells(own_cells(storage), storage.components) {}

Cells::Cells(const Storage& in_frames, const HaloRules& rules)
    : Cells(frames_of(in_frames, rules), in_frames.components) {}

Cells::Cells(const std::vector<Region>& regions, int components) : components_(components) {
  std::vector<Run> runs;
  std::int64_t count = 0;
  for (const auto& [block, box, shift] : regions) {
    const Point strides = block.strides(3);
    for (std::int64_t first = 0; first < box.cells(); first += run_cells)
      runs.push_back({{box.lo[0] + shift[0], box.lo[1] + shift[1], box.lo[2] + shift[2]},
                      box.extent(0),
                      box.extent(1),
                      strides[1],
                      strides[2],
                      block.component_stride,
                      block.offset(box.lo),
                      count,
                      first,
                      std::min(first + run_cells, box.cells())});
    count += box.cells();
  }
  runs_ = upload("cell runs", runs);
}

template <class T>
double Cells::weighted_sum(const Array<T>& field) const {
  double total = 0;
  for (int c = 0; c < components_; ++c)
    total += reduce<Kokkos::Sum<double>>(c, WeightedValue<T>{field.data(), c, true});
  return total;
}

template double Cells::weighted_sum(const Array<double>&) const;
template double Cells::weighted_sum(const Array<float>&) const;

double Cells::sum(const Field<double>& field) const {
  return reduce<Kokkos::Sum<double>>(0, WeightedValue<double>{field.values.data(), 0, false});
}

}  // namespace partita
