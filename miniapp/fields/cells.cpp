#include "miniapp/fields/cells.hpp"

#include <limits>

#include "miniapp/fields/staggered.hpp"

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

std::vector<Cells::Region> own_cells(const Layout& layout, const std::vector<StoredBlock>& blocks) {
  std::vector<Cells::Region> regions;
  regions.reserve(blocks.size());
  for (int p = 0; p < layout.size(); ++p) regions.push_back({blocks[p], layout[p].box});
  return regions;
}

}  // namespace

ExpectedValues::ExpectedValues(const std::vector<double>& values, int components)
    : components_(components),
      cells_(static_cast<std::int64_t>(values.size()) / components),
      values_(upload("expected values", values)) {}

ExpectedValues::ExpectedValues(const std::vector<std::vector<double>>& by_component)
    : components_(static_cast<int>(by_component.size())),
      cells_(by_component.empty() ? 0 : static_cast<std::int64_t>(by_component[0].size())),
      values_(allocate<double>("expected values", components_ * cells_)) {
  for (int c = 0; c < components_; ++c)
    Kokkos::deep_copy(bytes_of(Array<double>(values_.data() + c * cells_, cells_)),
                      bytes_of(by_component[c]));
}

Array<double> make_field(const std::string& name, const Storage& storage, int components) {
  Array<double> field = allocate_staggered<double>(name, storage.size() * components);
  Kokkos::parallel_for(
      "partita::first touch",
      Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(0, field.size()),
      KOKKOS_LAMBDA(std::int64_t i) { field(i) = 0; });
  return field;
}

Cells::Cells(const Layout& layout, const std::vector<StoredBlock>& blocks, int components)
    : Cells(own_cells(layout, blocks), components) {}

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

void Cells::seed_field(const Array<double>& field, int first_seed) const {
  for (int c = 0; c < components_; ++c) for_each(c, SetToSeed{field.data(), first_seed + c});
}

void Cells::poison(const Array<double>& field) const {
  for (int c = 0; c < components_; ++c)
    for_each(c, SetTo{field.data(), std::numeric_limits<double>::quiet_NaN()});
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

double Cells::sum(const Array<double>& field) const {
  return reduce<Kokkos::Sum<double>>(0, WeightedValue<double>{field.data(), 0, false});
}

}  // namespace partita
