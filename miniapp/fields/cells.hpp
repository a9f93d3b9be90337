// Untimed passes over every cell: seeding fields and checking them. They share no indexing with the
// timed kernels, so a fault in those cannot hide itself.
#pragma once

#include <cmath>
#include <limits>

#include "miniapp/fields/field.hpp"
#include "miniapp/workloads/workload.hpp"
#include "partitions/halo_rules.hpp"

namespace partita {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct SeededCell {
  std::int64_t i, j, k;
  std::int64_t stored;  // its place in a field
  std::int64_t number;  // counting all partitions' cells in order
};

// Two values that Cells::set can give a cell's component c.
struct Seeds {
  int first = 0;  // the seed of component 0

  KOKKOS_FUNCTION double operator()(const SeededCell& cell, int c) const {
    return seed(cell.i, cell.j, cell.k, first + c);
  }
};

struct Poison {
  KOKKOS_FUNCTION double operator()(const SeededCell& /*cell*/, int /*c*/) const {
    return not_a_number;
  }
};

// Values that were computed on the host: component after component, partition after partition.
class ExpectedValues {
 public:
  ExpectedValues(const std::vector<double>& values, int components);
  explicit ExpectedValues(const std::vector<std::vector<double>>& by_component);

  KOKKOS_FUNCTION double operator()(const SeededCell& cell, int component) const {
    return values_(component * cells_ + cell.number);
  }

 private:
  std::int64_t cells_;
  Array<double> values_;
};

class Cells {
 public:
  // The boxes' own cells, in any field that is stored so.
  explicit Cells(const Storage& storage);

  // The same with their ghost cells. One beyond a periodic side has the index of its image.
  Cells(const Storage& in_frames, const HaloRules& rules);

  // Any cells of blocks, such as their ghost cells.
  struct Region {
    StoredBlock block;
    Box cells;
    Point shift{};  // to the indices that they stand for
  };
  Cells(const std::vector<Region>& regions, int components);

  // Sets field(cell, c) = value(cell, c), for the components that the field has.
  template <class T, class Value>
  void set(const Field<T>& field, const Value& value) const {
    for (int c = field.first; c < field.first + field.count; ++c)
      for_each(c, Set<T, Value>{field.values.data(), value, c});
  }

  double sum(const Field<double>& field) const;  // of its first component

  // Compares every cell with expected(cell, component). The answer is the sum over cells and
  // components of field(cell) seed(cell, c).
  template <class T, class Expected>
  Check check(const Field<T>& field, const Expected& expected,
              double tolerance = cell_tolerance) const {
    Check result{weighted_sum(field.values), "", 0.0};
    for (int c = 0; c < components_; ++c) {
      const Error<T, Expected> error{field.values.data(), expected, c};
      const double largest = reduce<Kokkos::Max<double>>(c, error);
      if (largest > tolerance && result.fault.empty()) result.fault = describe(error, tolerance);
      result.largest_error = std::max(result.largest_error.value_or(0), largest);
    }
    if (!std::isfinite(result.largest_error.value_or(0))) result.largest_error.reset();
    return result;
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

  template <class T, class Value>
  struct Set {
    T* values;
    Value value;
    int component;

    KOKKOS_FUNCTION void operator()(const SeededCell& cell) const {
      values[cell.stored] = static_cast<T>(value(cell, component));
    }
  };

  // Each thread has a partial result, which keeps the rounding of a sum far below the tolerance.
  template <class Reducer, class Term>
  struct Reduction {
    const Run* runs;
    int component;
    Reducer reducer;
    Term term;

    KOKKOS_FUNCTION void operator()(std::int64_t thread, double& total) const {
      double own;
      reducer.init(own);
      runs[thread / lanes].for_each(static_cast<int>(thread % lanes), component,
                                    [&](const SeededCell& cell) { reducer.join(own, term(cell)); });
      reducer.join(total, own);
    }
  };

  // Infinite if the value is not a number.
  template <class T, class Expected>
  struct Error {
    const T* values;
    Expected expected;
    int component;

    KOKKOS_FUNCTION double operator()(const SeededCell& cell) const {
      const double size = fabs(values[cell.stored] - expected(cell, component));
      return size >= 0 ? size : HUGE_VAL;
    }
  };

  // For a wrong cell this is 1 or its number, and for a right one 0 or infinity.
  template <class Error>
  struct IfWrong {
    Error error;
    double tolerance;
    bool gives_number;

    KOKKOS_FUNCTION double operator()(const SeededCell& cell) const {
      if (error(cell) <= tolerance) return gives_number ? HUGE_VAL : 0;
      return gives_number ? static_cast<double>(cell.number) : 1;
    }
  };

  template <class Error>
  struct CopyCell {
    Error error;
    std::int64_t number;
    WrongCell* copy;

    KOKKOS_FUNCTION void operator()(const SeededCell& cell) const {
      if (cell.number == number)
        *copy = {cell.i, cell.j, cell.k, error.values[cell.stored],
                 error.expected(cell, error.component)};
    }
  };

 private:
  template <class Error>
  std::string describe(const Error& error, double tolerance) const {
    const int c = error.component;
    const double count = reduce<Kokkos::Sum<double>>(c, IfWrong<Error>{error, tolerance, false});
    const double first = reduce<Kokkos::Min<double>>(c, IfWrong<Error>{error, tolerance, true});
    const Array<WrongCell> cell = allocate<WrongCell>("wrong cell", 1);
    for_each(c, CopyCell<Error>{error, static_cast<std::int64_t>(first), cell.data()});
    return fault_of(download(cell)[0], c, count);
  }

  using Threads = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>,
                                      Kokkos::Schedule<Kokkos::Dynamic>>;

  Threads threads() const { return {0, static_cast<std::int64_t>(runs_.size()) * lanes}; }

  // For T = float or double.
  template <class T>
  double weighted_sum(const Array<T>& field) const;

  template <class Reducer, class Term>
  double reduce(int component, const Term& term) const {
    double result = 0;
    const Reducer reducer(result);
    Kokkos::parallel_reduce(
        "partita::check",
        Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(0, threads().end()),
        Reduction<Reducer, Term>{runs_.data(), component, reducer, term}, reducer);
    return result;
  }

  template <class Visit>
  void for_each(int component, const Visit& visit) const {
    Kokkos::parallel_for("partita::each cell", threads(),
                         Pass<Visit>{runs_.data(), component, visit});
  }

  Array<Run> runs_;
  int components_;
};

}  // namespace partita
