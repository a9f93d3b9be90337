#include "miniapp/fields/fields.hpp"

#include <cmath>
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

struct WeightedSum {
  const Cells::Run* runs;
  const double* values;
  int component;
  bool is_weighted;  // by the seeds

  KOKKOS_FUNCTION void operator()(std::int64_t thread, double& total) const {
    double sum = 0;  // a partial sum keeps the rounding error far below the tolerance
    runs[thread / lanes].for_each(
        static_cast<int>(thread % lanes), component, [&](const SeededCell& cell) {
          sum += values[cell.stored] * (is_weighted ? seed(cell.i, cell.j, cell.k, component) : 1);
        });
    total += sum;
  }
};

double add_up(std::int64_t threads, const WeightedSum& terms) {
  double sum = 0;
  Kokkos::parallel_reduce("partita::answer",
                          Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(0, threads),
                          terms, sum);
  return sum;
}

// Infinite if any value is not a number.
double largest_size(const Array<double>& values) {
  double largest = 0;
  Kokkos::parallel_reduce(
      "partita::largest error",
      Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(0, values.size()),
      KOKKOS_LAMBDA(std::int64_t i, double& most) {
        const double size = fabs(values(i));
        most = fmax(most, size >= 0 ? size : HUGE_VAL);
      },
      Kokkos::Max<double>(largest));
  return std::max(largest, 0.0);
}

std::vector<Cells::Region> own_cells(const Layout& layout, const std::vector<StoredBlock>& blocks) {
  std::vector<Cells::Region> regions;
  regions.reserve(blocks.size());
  for (int p = 0; p < layout.size(); ++p) regions.push_back({blocks[p], layout[p].box});
  return regions;
}

}  // namespace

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
                      count_,
                      first,
                      std::min(first + run_cells, box.cells())});
    count_ += box.cells();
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

double Cells::weighted_sum(const Array<double>& field) const {
  double total = 0;
  for (int c = 0; c < components_; ++c)
    total += add_up(threads().end(), {runs_.data(), field.data(), c, true});
  return total;
}

double Cells::sum(const Array<double>& field) const {
  return add_up(threads().end(), {runs_.data(), field.data(), 0, false});
}

Check Cells::judge(double answer, const Array<double>& errors) {
  const double largest = largest_size(errors);
  return check_of(answer, std::isfinite(largest), largest, cell_tolerance);
}

}  // namespace partita
