// The cells that one thread is given. A host thread takes a cache-sized block and vectorises along
// its rows. A GPU thread takes a few cells, placed so that the lanes beside it read adjacent
// memory.
//
// assign(target, value) does target(cell) = value(cell) for each cell. No value may depend on a
// target, so that a GPU thread can have all its loads in flight before its first store.
#pragma once

#include <type_traits>

#include "partita/backend/kokkos.hpp"

namespace partita::detail {

// Up to `Depth` cells of a box, from (i, j, k) along k.
template <int Depth>
struct Column {
  int i;
  int j;
  int k;
  int count;
  int component;

  template <class Target, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void assign(const Target& target, const Value& value) const {
    std::decay_t<decltype(value(i, j, k))> values[Depth];
    PARTITA_UNROLL
    for (int n = 0; n < Depth; ++n) values[n] = value(i, j, k + lesser(n, count - 1));
    PARTITA_UNROLL
    for (int n = 0; n < Depth; ++n)
      if (n < count) target(i, j, k + n) = values[n];
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Visit& visit) const {
    for (int n = 0; n < lesser(count, Depth); ++n) visit(i, j, k + n);
  }
};

// A host's inner loop. Unless the calls are `Independent`, the compiler vectorises it only if it
// can prove that they are, or check it when the row starts.
template <bool Independent, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void along_row(int first, int last, const Visit& visit) {
  if constexpr (Independent) {
    PARTITA_VECTORISE
    for (int i = first; i < last; ++i) visit(i);
  } else {
    for (int i = first; i < last; ++i) visit(i);
  }
}

// The cells of a box from `lo` up to, but not including, `end`.
struct Block {
  int lo[3];
  int end[3];
  int component;

  template <class Target, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void assign(const Target& target, const Value& value) const {
    for_each</*Independent=*/true>([&](int i, int j, int k) { target(i, j, k) = value(i, j, k); });
  }

  template <bool Independent = false, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Visit& visit) const {
    const int first = lo[0];
    const int last = end[0];
    for (int k = lo[2]; k < end[2]; ++k)
      for (int j = lo[1]; j < end[1]; ++j)
        along_row<Independent>(first, last, [&](int i) PARTITA_INLINE_LAMBDA { visit(i, j, k); });
  }
};

// Notes where an item of a box's tiling starts.
struct FirstCell {
  int* cell;
  int* component;

  template <int Depth>
  KOKKOS_FUNCTION void operator()(const Column<Depth>& column) const {
    (*this)(Block{{column.i, column.j, column.k}, {}, column.component});
  }
  KOKKOS_FUNCTION void operator()(const Block& block) const {
    for (int axis = 0; axis < 3; ++axis) cell[axis] = block.lo[axis];
    *component = block.component;
  }
};

// Values that lie `step` elements apart. On a GPU, each address costs one multiply-add.
template <class T>
class StridedPointer {
 public:
  KOKKOS_FORCEINLINE_FUNCTION StridedPointer(T* first, int step)
      : first_(settled(first)), step_bytes_(step * static_cast<int>(sizeof(T))) {}

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](int n) const {
    using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
    return *reinterpret_cast<T*>(reinterpret_cast<Byte*>(first_) + std::int64_t{n} * step_bytes_);
  }

 private:
  T* first_;
  int step_bytes_;
};

}  // namespace partita::detail
