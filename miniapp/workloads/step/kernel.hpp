// A kernel with the traffic and the arithmetic that a description gives it.
#pragma once

#include <cstring>

#include "miniapp/fields/field.hpp"
#include "miniapp/workloads/step/description.hpp"
#include "partita/detail/cell_kernel.hpp"

namespace partita::step {

// Consecutive components at one offset.
template <class T>
struct Access {
  int first;
  int count;
  int offset[3];
  T factor;  // a read's weight, or 1 / count for a write
};

struct ValueRead {
  const double* value;
  double factor;
};

template <class Item>
struct List {
  const Item* items;
  int count;

  KOKKOS_FORCEINLINE_FUNCTION const Item* begin() const { return in_global_memory(items); }
  KOKKOS_FORCEINLINE_FUNCTION const Item* end() const { return begin() + count; }
};

template <class T>
struct Kernel {
  Pack<FieldView<T>> fields;
  List<Access<T>> reads;
  List<ValueRead> values;
  List<Access<T>> writes;
  int passes;
  T one = 1;  // which a compiler cannot know, so that it keeps the multiplications

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int b, int i, int j, int k) const { at(b, i, j, k); }

  KOKKOS_FORCEINLINE_FUNCTION T at(int b, int i, int j, int k) const {
    return run<T>(fields[b], &fields[b](i, j, k, 0));
  }

  // `Value` is T, or a host's vector of the T from `cell` on.
  template <class Value, class View>
  KOKKOS_FORCEINLINE_FUNCTION Value run(const View& view, T* cell) const {
    const auto row = static_cast<int>(view.stride(1));
    const auto plane = static_cast<int>(view.stride(2));
    const auto component = static_cast<int>(view.stride(3));
    Value y{};
    for (const ValueRead& read : values) y += static_cast<T>(*read.value * read.factor);
    for (const Access<T>& read : reads) {
      const T* from = cell + (read.offset[0] + read.offset[1] * row + read.offset[2] * plane +
                              read.first * component);
      Value sum{};
      PARTITA_UNROLL_FOUR
      for (int c = 0; c < read.count; ++c) sum += load<Value>(from + c * component);
      y += sum * read.factor;
    }
    if (passes > 0) y = with_arithmetic(y);
    for (const Access<T>& write : writes)
      for (int c = 0; c < write.count; ++c)
        store(cell + (write.first + c) * component, written_value(y, c, write.factor));
    return y;
  }

 private:
  // Adds pass_increment for each pass. Starting and joining the chains counts as the first.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Value with_arithmetic(const Value& y) const {
    static_assert(chains == 8);
    constexpr auto increment = static_cast<T>(pass_increment);
    Value x[chains];
    PARTITA_UNROLL
    for (int n = 0; n < chains; ++n) x[n] = y + (n - T(2.5)) * increment;
    for (int pass = 1; pass < passes; ++pass) {
      PARTITA_UNROLL
      for (int n = 0; n < chains; ++n) x[n] = x[n] * one + increment;
    }
    return (((x[0] + x[1]) + (x[2] + x[3])) + ((x[4] + x[5]) + (x[6] + x[7]))) * T(0.125);
  }

  // A host's prefetcher follows each instruction's addresses. In a user's kernel those are one
  // row's, but here one instruction serves all components.
  KOKKOS_FORCEINLINE_FUNCTION static void fetch_ahead([[maybe_unused]] const T* value) {
#ifndef PARTITA_GPU
    __builtin_prefetch(value + 256 / sizeof(T));
#endif
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value load(const T* from) {
    fetch_ahead(from);
    Value value;
    if constexpr (std::is_same_v<Value, T>)
      value = *from;
    else
      std::memcpy(&value, from, sizeof(value));
    return value;
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static void store(T* to, const Value& value) {
    fetch_ahead(to);
    if constexpr (std::is_same_v<Value, T>)
      *to = value;
    else
      std::memcpy(to, &value, sizeof(value));
  }
};

// A minimum is kept as the maximum of the negated values, which saves compiling a third kernel.
template <class T, Reduction Kind>
struct Reducing {
  Kernel<T> kernel;
  double sign;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int b, int i, int j, int k, double& value) const {
    const double y = sign * kernel.at(b, i, j, k);
    value = Kind == Reduction::sum ? value + y : value < y ? y : value;
  }
};

}  // namespace partita::step

#ifndef PARTITA_GPU
// In the library's loop over a row, a compiler vectorises a user's kernel. It cannot do that with
// loops whose length is read from a case, so this one is vectorised by hand.
template <class T>
struct partita::detail::CellBody<partita::step::Kernel<T>> {
  using Tiling = CellTiling;

#ifdef __AVX__
  static constexpr int vector_bytes = 32;
#else
  static constexpr int vector_bytes = 16;
#endif
  using Vector [[gnu::vector_size(vector_bytes)]] = T;
  static constexpr int width = vector_bytes / sizeof(T);

  const step::Kernel<T>& kernel;
  int box;

  PARTITA_TILE_LOOP void operator()(const Block& cells) const {
    const auto view = kernel.fields[box];
    for (int k = cells.lo[2]; k < cells.end[2]; ++k) {
      for (int j = cells.lo[1]; j < cells.end[1]; ++j) {
        T* const row = &view(0, j, k, 0);
        int i = cells.lo[0];
        for (; cells.end[0] - i >= width; i += width) kernel.template run<Vector>(view, row + i);
        for (; i < cells.end[0]; ++i) kernel.template run<T>(view, row + i);
      }
    }
  }
};
#endif
