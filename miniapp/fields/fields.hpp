// Untimed passes over every cell: seeding fields and checking them. They share no indexing with the
// timed kernels, so a fault in those cannot hide itself.
#pragma once

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/fields/seed.hpp"
#include "miniapp/fields/storage.hpp"
#include "miniapp/workloads/workload.hpp"

namespace partita {

struct SeededCell {
  std::int64_t i, j, k;
  std::int64_t stored;  // its place in a field
  std::int64_t number;  // counting all partitions' cells in order
};

// Values that were computed on the host: component after component, partition after partition.
struct ExpectedValues {
  const double* values;
  std::int64_t cells;

  KOKKOS_FUNCTION double operator()(const SeededCell& cell, int component) const {
    return values[component * cells + cell.number];
  }
};

// A field of `components` arenas, set to 0.
Array<double> make_field(const std::string& name, const Storage& storage, int components = 1);

class Cells {
 public:
  explicit Cells(const Storage& storage) : Cells(storage.layout(), storage.blocks(), 1) {}

  // The boxes' own cells, each in its block.
  Cells(const Layout& layout, const std::vector<StoredBlock>& blocks, int components);

  // Any cells of blocks, such as their ghost cells.
  struct Region {
    StoredBlock block;
    Box cells;
  };
  Cells(const std::vector<Region>& regions, int components);

  // Sets field(cell) = seed(cell, first_seed + c) in each component c.
  void seed_field(const Array<double>& field, int first_seed) const;
  void poison(const Array<double>& field) const;

  // The sum over cells and components of field(cell) seed(cell, c).
  double weighted_sum(const Array<double>& field) const;

  double sum(const Array<double>& field) const;  // of its first component

  // Compares every cell with expected(cell, component); `errors` is overwritten.
  template <class Expected>
  Check check(const Array<double>& field, const Expected& expected,
              const Array<double>& errors) const {
    for (int c = 0; c < components_; ++c)
      for_each(c, Subtract<Expected>{field.data(), expected, c, errors.data() + c * count_});
    return judge(weighted_sum(field), Kokkos::subview(errors, std::pair<std::int64_t, std::int64_t>(
                                                                  0, components_ * count_)));
  }

  // Consecutive cells of one box, for one thread or one warp.
  struct Run {
    std::int64_t lo[3];
    std::int64_t length, rows, row_stride, plane_stride, component_stride;
    std::int64_t stored, number;  // of the box's first cell
    std::int64_t first, last;

    template <class Visit>
    KOKKOS_FUNCTION void for_each(int lane, int component, const Visit& visit) const {
      const std::int64_t corner = stored + component * component_stride;
      for (std::int64_t n = first + lane; n < last;) {
        const std::int64_t j = n / length % rows;
        const std::int64_t k = n / length / rows;
        const std::int64_t row = n - n % length;
        for (const std::int64_t end = lesser(row + length, last); n < end; n += lanes)
          visit(SeededCell{lo[0] + n - row, lo[1] + j, lo[2] + k,
                           corner + n - row + j * row_stride + k * plane_stride, number + n});
      }
    }
  };

  template <class Visit>
  struct Pass {
    const Run* runs;
    int component;
    Visit visit;

    KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
      Run(runs[thread / lanes]).for_each(thread % lanes, component, Visit(visit));
    }
  };

  template <class Expected>
  struct Subtract {
    const double* values;
    Expected expected;
    int component;
    double* errors;

    KOKKOS_FUNCTION void operator()(const SeededCell& cell) const {
      errors[cell.number] = values[cell.stored] - expected(cell, component);
    }
  };

 private:
  using Threads = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>,
                                      Kokkos::Schedule<Kokkos::Dynamic>>;

  Threads threads() const { return {0, static_cast<std::int64_t>(runs_.size()) * lanes}; }
  static Check judge(double answer, const Array<double>& errors);

  template <class Visit>
  void for_each(int component, const Visit& visit) const {
    Kokkos::parallel_for("partita::each cell", threads(),
                         Pass<Visit>{runs_.data(), component, visit});
  }

  Array<Run> runs_;
  int components_;
  std::int64_t count_ = 0;
};

}  // namespace partita
