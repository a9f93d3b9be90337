// Makes a kernel over cells into a body for the chunk-level entry.
#pragma once

#include "partita/detail/cell_tiling.hpp"
#include "partita/detail/chunk_kernels.hpp"
#include "partita/independent.hpp"

namespace partita::detail {

// Calls loop(visit) once for each component, where visit(i, j, k, value...) does one cell. Keeping
// the components outside leaves i as the inner loop.
// box_at(i, j, k) is the kernel's first argument.
template <class Kernel, class BoxAt, class Loop>
KOKKOS_FORCEINLINE_FUNCTION void for_each_component(const Kernel& kernel, const BoxAt& box_at,
                                                    const Loop& loop) {
  loop([&](int i, int j, int k, auto&... value)
           PARTITA_INLINE_LAMBDA { kernel(box_at(i, j, k), i, j, k, value...); });
}

template <class Kernel, class BoxAt, class Loop>
KOKKOS_FORCEINLINE_FUNCTION void for_each_component(const EachComponent<Kernel>& each,
                                                    const BoxAt& box_at, const Loop& loop) {
  PARTITA_KEEP_LOOP
  for (int c = 0; c < each.components; ++c)
    loop([&](int i, int j, int k, auto&... value)
             PARTITA_INLINE_LAMBDA { each.kernel(box_at(i, j, k), i, j, k, c, value...); });
}

struct SameBox {
  int box;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int /*i*/, int /*j*/, int /*k*/) const { return box; }
};

// Whether the order in which values are joined can change only their rounding.
template <class Value>
constexpr bool joins_in_any_order = std::is_arithmetic_v<Value>;
template <class T>
constexpr bool joins_in_any_order<Kokkos::complex<T>> = true;
template <class T>
constexpr bool joins_in_any_order<Kokkos::MinMaxScalar<T>> = true;

// A host thread's partial results. One for each vector lane lets the compiler vectorise a
// reduction without reordering it, so the result is the same in every run.
template <class Reducer>
class LanePartials {
 public:
  using Value = typename Reducer::value_type;

  explicit LanePartials(const Reducer& reducer) : reducer_(reducer) {
    for (Value& partial : partials_) reducer.init(partial);
  }

  template <bool Independent = false, class Visit>
  void accumulate(const Block& cells, const Visit& visit) {
    for (int k = cells.lo[2]; k < cells.end[2]; ++k) {
      for (int j = cells.lo[1]; j < cells.end[1]; ++j) {
        int i = cells.lo[0];
        for (; cells.end[0] - i >= width; i += width)
          along_row<Independent>(0, width, [&](int lane) PARTITA_INLINE_LAMBDA {
            visit(i + lane, j, k, partials_[lane]);
          });
        for (int lane = 0; lane < width && i < cells.end[0]; ++lane)
          visit(i++, j, k, partials_[lane]);
      }
    }
  }

  void join_into(Value& total) const {
    for (const Value& partial : partials_) reducer_.join(total, partial);
  }

 private:
  static constexpr int width = joins_in_any_order<Value> ? 8 : 1;

  const Reducer& reducer_;
  Value partials_[width];
};

template <class Kernel>
struct CellBody {
  using Tiling = CellTiling;

  const Kernel& kernel;
  int box;

  template <class Cells>
  PARTITA_TILE_LOOP void operator()(const Cells& cells) const {
    for_each_component(kernel, SameBox{box}, [&](const auto& visit) PARTITA_INLINE_LAMBDA {
      cells.template for_each<is_independent<Kernel>>(visit);
    });
  }

  template <class Value>
  PARTITA_INLINE_KERNEL void accumulate(const SpacedCells& cells, Value& value) const {
    for_each_component(kernel, SameBox{box}, [&](const auto& visit) PARTITA_INLINE_LAMBDA {
      cells.accumulate(visit, value);
    });
  }

  template <class Reducer>
  PARTITA_INLINE_KERNEL void accumulate(const Block& cells, LanePartials<Reducer>& partials) const {
    for_each_component(kernel, SameBox{box}, [&](const auto& visit) PARTITA_INLINE_LAMBDA {
      partials.template accumulate<is_independent<Kernel>>(cells, visit);
    });
  }
};

// A plan's pieces are its boxes, and one kernel serves them all.
template <class Kernel>
struct CellPieces {
  Kernel kernel;
  const CellTiling* tilings;
  BoxNumbers numbers;

  KOKKOS_FORCEINLINE_FUNCTION Piece<CellBody<Kernel>> operator[](int entry) const {
    return {{kernel, numbers[entry]}, tilings[entry]};
  }
};

}  // namespace partita::detail
