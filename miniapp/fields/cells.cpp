#include "miniapp/fields/cells.hpp"

#include <limits>

namespace partita {
namespace {

constexpr std::int64_t run_cells = 8192;

struct SetToSeed {
  double* values;
  int component;
  KOKKOS_FUNCTION void operator()(const SeededCell& cell) const {
    values[cell.stored] = seed(cell.i, cell.j, cell.k, component);
  }
};

struct SetTo {
  double* values;
  double value;
  KOKKOS_FUNCTION void operator()(const SeededCell& cell) const { values[cell.stored] = value; }
};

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

Cells::Cells(const std::vector<Region>& regions, int components) : components_(components) {
  std::vector<Run> runs;
  std::int64_t count = 0;
  for (const auto& [block, box] : regions) {
    const Point strides = block.strides(3);
    for (std::int64_t first = 0; first < box.cells(); first += run_cells)
      runs.push_back({{box.lo[0], box.lo[1], box.lo[2]},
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

void Cells::seed_field(const Field<double>& field, int first_seed) const {
  for (int c = 0; c < components_; ++c) for_each(c, SetToSeed{field.values.data(), first_seed + c});
}

void Cells::poison(const Field<double>& field) const {
  for (int c = 0; c < components_; ++c)
    for_each(c, SetTo{field.values.data(), std::numeric_limits<double>::quiet_NaN()});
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
