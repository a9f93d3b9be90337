#include "miniapp/fields/fields.hpp"

#include <cmath>
#include <limits>

#include "miniapp/backend/library.hpp"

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
  int component;  // whose seeds are the weights, or -1 for none

  KOKKOS_FUNCTION void operator()(std::int64_t thread, double& total) const {
    double sum = 0;  // a partial sum keeps the rounding error far below the tolerance
    runs[thread / lanes].for_each(static_cast<int>(thread % lanes), [&](const SeededCell& cell) {
      sum += values[cell.stored] * (component < 0 ? 1 : seed(cell.i, cell.j, cell.k, component));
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

// In huge pages, a Xeon takes a load to depend on a recent store whose address is the same modulo
// 1 MB. So each large field starts a further 388 KB into that period, whatever its size. A view's
// data follows a header of Kokkos's, so even other fields need moving to be aligned.
Array<double> allocate_staggered(const std::string& name, std::int64_t size) {
  constexpr std::int64_t megabyte = (1 << 20) / sizeof(double);
  constexpr std::int64_t stagger = (388 << 10) / sizeof(double);
  static std::uintptr_t start = 0;
  start += stagger;

  const std::int64_t period = !on_gpu && size >= 2 * megabyte ? megabyte : Storage::alignment;
  const Array<double> room = allocate<double>(name, size + period);
  const auto address = reinterpret_cast<std::uintptr_t>(room.data()) / sizeof(double);
  const auto first = static_cast<std::int64_t>((start - address) % period);
  return Kokkos::subview(room, std::pair(first, first + size));
}

std::vector<Cells::Region> own_cells(const Storage& storage, int first_block, int last_block) {
  std::vector<Cells::Region> regions;
  for (int p = first_block; p < last_block; ++p) regions.push_back({p, storage.box(p)});
  return regions;
}

}  // namespace

Array<double> make_field(const std::string& name, const Storage& storage, int components) {
  Array<double> field = allocate_staggered(name, storage.size() * components);
  Kokkos::parallel_for(
      "partita::first touch",
      Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(0, field.size()),
      KOKKOS_LAMBDA(std::int64_t i) { field(i) = 0; });
  return field;
}

Cells::Cells(const Storage& storage, int first_block, int last_block)
    : Cells(storage, own_cells(storage, first_block, last_block)) {}

Cells::Cells(const Storage& storage, const std::vector<Region>& regions) : arena_(storage.size()) {
  std::vector<Run> runs;
  for (const auto& [p, box] : regions) {
    const Point strides = storage.strides(p);
    for (std::int64_t first = 0; first < box.cells(); first += run_cells)
      runs.push_back({{box.lo[0], box.lo[1], box.lo[2]},
                      box.extent(0),
                      box.extent(1),
                      strides[1],
                      strides[2],
                      storage.offset(p, box.lo),
                      count_,
                      first,
                      std::min(first + run_cells, box.cells())});
    count_ += box.cells();
  }
  runs_ = upload("cell runs", runs);
}

void Cells::seed_field(const Array<double>& field, int first_seed) const {
  for (int c = 0; c < components_in(field); ++c)
    for_each(SetToSeed{field.data() + c * arena_, first_seed + c});
}

void Cells::poison(const Array<double>& field) const {
  for (int c = 0; c < components_in(field); ++c)
    for_each(SetTo{field.data() + c * arena_, std::numeric_limits<double>::quiet_NaN()});
}

double Cells::weighted_sum(const Array<double>& field) const {
  double total = 0;
  for (int c = 0; c < components_in(field); ++c)
    total += add_up(threads().end(), {runs_.data(), field.data() + c * arena_, c});
  return total;
}

double Cells::sum(const Array<double>& field) const {
  return add_up(threads().end(), {runs_.data(), field.data(), -1});
}

Check Cells::judge(double answer, const Array<double>& errors) {
  const Norms norms = norms_of(errors);
  return check_of(answer, std::isfinite(norms.two), norms.largest, cell_tolerance);
}

}  // namespace partita
