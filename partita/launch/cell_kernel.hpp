// Makes a kernel over cells into a body for the chunk-level entry.
#pragma once

#include "partita/launch/cell_tiling.hpp"
#include "partita/launch/chunk_kernels.hpp"
#include "partita/launch/loop_order.hpp"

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

  // What a row has beyond whole vectors is taken in strips of its own, since a loop of unknown
  // length would cost more than a short row.
  template <bool Independent = false, class Visit>
  void accumulate(const Block cells, const Visit& visit) {
    const int length = cells.end[0] - cells.lo[0];
    if (length <= 0 || cells.end[1] <= cells.lo[1] || cells.end[2] <= cells.lo[2]) return;
    const int rest = cells.end[0] - length % width;
    if (length >= width) add_strip<width, Independent>(cells, cells.lo[0], length / width, visit);
    if constexpr (width > 1) {
      if ((length & 4) != 0) add_strip<4, Independent>(cells, rest, 1, visit);
      if ((length & 2) != 0) add_strip<2, Independent>(cells, rest + (length & 4), 1, visit);
      if ((length & 1) != 0) add_strip<1, Independent>(cells, rest + (length & 6), 1, visit);
    }
  }

  Value& first() { return partials_[0]; }

  void join_into(Value& total) const {
    for (const Value& partial : partials_) reducer_.join(total, partial);
  }

 private:
  static constexpr int width = joins_in_any_order<Value> ? 8 : 1;

  // So many vectors of each row, from `first` on. As the loops surely run, the compiler loads what
  // the kernel needs of its packs once, and keeps the partials in registers.
  template <int Lanes, bool Independent, class Visit>
  void add_strip(const Block& cells, int first, int vectors, const Visit& visit) {
    Value own[Lanes];
    std::copy_n(partials_, Lanes, own);
    int k = cells.lo[2];
    do {
      int j = cells.lo[1];
      do {
        int n = 0;
        do {
          if constexpr (Lanes < width) keep_loop_scalar();
          along_row<Independent>(0, Lanes, [&](int lane) PARTITA_INLINE_LAMBDA {
            visit(first + n * Lanes + lane, j, k, own[lane]);
          });
        } while (++n < vectors);
      } while (++j < cells.end[1]);
    } while (++k < cells.end[2]);
    std::copy_n(own, Lanes, partials_);
  }

  const Reducer& reducer_;
  Value partials_[width];
};

// On a host, a kernel may have a loop of its own over a block: for_block(b, cells), which in a
// reduction takes the value too.
template <class Kernel, class = void>
constexpr bool takes_blocks = false;

template <class Kernel>
constexpr bool takes_blocks<Kernel, std::void_t<decltype(&Kernel::for_block)>> = !on_gpu;

template <class Kernel>
struct CellBody {
  using Tiling = CellTiling;

  const Kernel& kernel;
  int box;

  template <class Cells>
  PARTITA_TILE_LOOP void operator()(const Cells& cells) const {
    if constexpr (takes_blocks<Kernel>) {
      kernel.for_block(box, cells);
    } else {
      for_each_component(kernel, SameBox{box}, [&](const auto& visit) PARTITA_INLINE_LAMBDA {
        cells.template for_each<is_independent<Kernel>>(visit);
      });
    }
  }

  template <class Value>
  PARTITA_INLINE_KERNEL void accumulate(const SpacedCells& cells, Value& value) const {
    for_each_component(kernel, SameBox{box}, [&](const auto& visit) PARTITA_INLINE_LAMBDA {
      cells.accumulate(visit, value);
    });
  }

  template <class Reducer>
  PARTITA_INLINE_KERNEL void accumulate(const Block& cells, LanePartials<Reducer>& partials) const {
    if constexpr (takes_blocks<Kernel>) {
      kernel.for_block(box, cells, partials.first());
    } else {
      for_each_component(kernel, SameBox{box}, [&](const auto& visit) PARTITA_INLINE_LAMBDA {
        partials.template accumulate<is_independent<Kernel>>(cells, visit);
      });
    }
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
