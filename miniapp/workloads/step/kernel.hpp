// A kernel with the traffic and the arithmetic that a description gives it. It walks lists of its
// reads and writes, which a real kernel does not have. On a CPU, adjacent cells share that walk:
// those of a vector, or in Kokkos' own loops four cells with an instruction for each.
#pragma once

#include <cstring>

#include "miniapp/fields/field.hpp"
#include "miniapp/workloads/step/description.hpp"
#include "miniapp/workloads/step/scalars.hpp"
#include "partita/tuned_kernels.hpp"

namespace partita::step {

// Consecutive components at one offset.
template <class T>
struct Access {
  int first;
  int count;
  int offset[3];
  T factor;  // a read's weight, or what a write adds from one component to the next
};

// In components. A field that has more is read in parts.
constexpr int longest_read = 8;

// The width that compilers choose. They use all of AVX-512 only on AMD's CPUs, which have SSE4A.
#if defined(__AVX512F__) && defined(__SSE4A__)
constexpr int vector_bytes = 64;
#elif defined(__AVX__)
constexpr int vector_bytes = 32;
#else
constexpr int vector_bytes = 16;
#endif

// A host unrolls this loop, since its branch would cost as much as the load or store inside.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void over_components(int count, const Visit& visit) {
#ifdef PARTITA_GPU
  PARTITA_KEEP_LOOP
  for (int n = 0; n < count; ++n) visit(n);
#else
  for (int first = 0; first < count; first += longest_read) {
    PARTITA_UNROLL
    for (int n = 0; n < longest_read; ++n) {
      if (first + n == count) return;
      visit(first + n);
    }
  }
#endif
}

struct ValueRead {
  const double* value;
  double factor;
};

// The indices along i that a kernel visits in a box.
struct IndicesAlongI {
  int first;
  int end;
};

template <class Item>
struct List {
  const Item* items;
  int count;

  KOKKOS_FORCEINLINE_FUNCTION const Item* begin() const { return in_global_memory(items); }
  KOKKOS_FORCEINLINE_FUNCTION const Item* end() const { return begin() + count; }
};

// Independent multiply-adds, which wait for no load. Their total is pass_increment for each pass;
// starting and joining them counts as one.
template <class Value, class T>
class Chains {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Chains(T one, const Value& zero) : one_(one) {
    PARTITA_UNROLL
    for (int n = 0; n < chains; ++n) x_[n] = zero + (n - T(2.5)) * T(pass_increment);
  }

  KOKKOS_FORCEINLINE_FUNCTION void pass() {
    PARTITA_UNROLL
    for (int n = 0; n < chains; ++n) x_[n] = x_[n] * one_ + T(pass_increment);
  }

  KOKKOS_FORCEINLINE_FUNCTION Value total() const {
    static_assert(chains == 8);
    return (((x_[0] + x_[1]) + (x_[2] + x_[3])) + ((x_[4] + x_[5]) + (x_[6] + x_[7]))) * T(0.125);
  }

 private:
  T one_;
  Value x_[chains];
};

template <class T>
struct Kernel {
  Pack<FieldView<T>> fields;
  List<Access<T>> reads;
  List<ValueRead> values;
  List<Access<T>> writes;
  const IndicesAlongI* rows;  // for each box
  int passes;
  T one = 1;  // which a compiler cannot know, so that it keeps the arithmetic

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int b, int i, int j, int k) const {
    visit(b, i, j, k, [](T /*y*/) {});
  }

#ifndef PARTITA_GPU
  // In the library's loop over a row, a compiler vectorises a user's kernel. It cannot do that with
  // loops whose length is read from a case, so this kernel is vectorised by hand.
  using Vector [[gnu::vector_size(vector_bytes)]] = T;

  void for_block(int b, const Block& cells) const {
    run_block<Vector>(b, cells, [](T /*y*/) {});
  }
#endif

  // Calls use(y) with the result of each cell that this index stands for. On a CPU, walking the
  // lists for a lone cell would take longer than all of a user's light kernel, so one index in four
  // does the work of four.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void visit(int b, int i, int j, int k, const Use& use) const {
#ifdef PARTITA_GPU
    use(run<T>(fields[b], &fields[b](0, j, k, 0), i));
#else
    constexpr int size = Scalars<T>::size;
    if ((i - rows[b].first) % size == 0)
      run_block<Scalars<T>>(b, {{i, j, k}, {lesser(i + size, rows[b].end), j + 1, k + 1}, 0}, use);
#endif
  }

  // On a host: as many cells at once as `Several` holds, and then the rest of each row.
  template <class Several, class Use>
  PARTITA_TILE_LOOP void run_block(int b, const Block& cells, const Use& use) const {
    constexpr int width = sizeof(Several) / sizeof(T);
    const auto view = fields[b];
    for (int k = cells.lo[2]; k < cells.end[2]; ++k) {
      for (int j = cells.lo[1]; j < cells.end[1]; ++j) {
        T* const row = &view(0, j, k, 0);
        int i = cells.lo[0];
        for (; cells.end[0] - i >= width; i += width) {
          const auto y = run<Several>(view, row, i);
          for (int lane = 0; lane < width; ++lane) use(y[lane]);
        }
        for (; i < cells.end[0]; ++i) use(run<T>(view, row, i));
      }
    }
  }

  // `Value` is T, or on a host several T from row[i] on.
  template <class Value, class View>
  KOKKOS_FORCEINLINE_FUNCTION Value run(const View& view, T* row, int i) const {
    const Cell cell{row + i,
                    {static_cast<int>(view.stride(1)), static_cast<int>(view.stride(2))},
                    static_cast<int>(view.stride(3))};
    const T zero = (one - 1) * static_cast<T>(i);
#ifdef PARTITA_GPU
    Value y = read_then_compute(cell, zero);
#else
    Value y = read_while_computing<Value>(cell, zero);
#endif
    PARTITA_KEEP_LOOP
    for (const ValueRead& read : values) y += static_cast<T>(*read.value * read.factor);

    PARTITA_KEEP_LOOP
    for (const Access<T> write : writes) {
      T* const first = cell.first_of(write);
      const Value lowest = y * T(15.0 / 16) + T(0.25);
      T number = 0;
      over_components(write.count, [&](int c) PARTITA_INLINE_LAMBDA {
        store(first + c * cell.component, lowest + number++ * write.factor);
      });
    }
    return y;
  }

 private:
  struct Cell {
    T* own;
    int strides[2];
    int component;

    KOKKOS_FORCEINLINE_FUNCTION T* first_of(const Access<T>& access) const {
      return own + (access.offset[0] + access.offset[1] * strides[0] +
                    access.offset[2] * strides[1] + access.first * component);
    }
  };

  // A user's GPU kernel has many loads in flight at once. This one has those of two reads.
  KOKKOS_FORCEINLINE_FUNCTION T read_then_compute(const Cell& cell, T zero) const {
    T y = 0;
    PARTITA_KEEP_LOOP
    for (int pair = 0; pair < reads.count; pair += 2) {
      T loaded[2][longest_read];
      T factors[2];
      PARTITA_UNROLL
      for (int n = 0; n < 2; ++n) {
        const Access<T> read = reads.begin()[lesser(pair + n, reads.count - 1)];
        const int count = pair + n < reads.count ? read.count : 0;
        const T* const first = settled(cell.first_of(read));
        factors[n] = read.factor;
        PARTITA_UNROLL
        for (int c = 0; c < longest_read; ++c)
          loaded[n][c] = c < count ? first[c * cell.component] : 0;
      }
      PARTITA_UNROLL
      for (int n = 0; n < 2; ++n) {
        PARTITA_UNROLL
        for (int c = 1; c < longest_read; ++c) loaded[n][0] += loaded[n][c];
        y += loaded[n][0] * factors[n];
      }
    }
    if (passes == 0) return y;
    Chains<T, T> arithmetic(one, zero);
    PARTITA_UNROLL_FOUR
    for (int pass = 1; pass < passes; ++pass) arithmetic.pass();
    return y + arithmetic.total();
  }

  // A user's loads and arithmetic are mixed, so that a CPU works on both at once.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Value read_while_computing(const Cell& cell, T zero) const {
    // Scalars take turns on one set of chains, since a set for each would not fit in registers.
    using Lanes = std::conditional_t<std::is_same_v<Value, Scalars<T>>, T, Value>;
    constexpr int turns = std::is_same_v<Value, Lanes> ? 1 : Scalars<T>::size;
    Chains<Lanes, T> arithmetic(one, Lanes{} + zero);
    int left = turns * passes - 1;
    Value y{};
    for (const Access<T>& read : reads) {
      const T* first = cell.first_of(read);
      Value sum{};
      over_components(std::min(read.count, longest_read), [&](int /*c*/) PARTITA_INLINE_LAMBDA {
        sum += load<Value>(first);
        first += cell.component;
      });
      y += sum * read.factor;
      for (const int end = std::max(0, left - turns * read.count); left > end; --left)
        arithmetic.pass();
    }
    for (; left > 0; --left) arithmetic.pass();
    if (passes > 0) y += arithmetic.total() / T{turns};
    return y;
  }

  // A host's prefetcher follows each instruction's addresses. In a user's kernel those are one
  // row's, but here one instruction serves all reads. Dozens of rows share the first-level cache,
  // so each asks for only a few lines.
  KOKKOS_FORCEINLINE_FUNCTION static void fetch_ahead([[maybe_unused]] const T* value) {
#ifndef PARTITA_GPU
    constexpr int bytes_ahead = 256;
    __builtin_prefetch(value + bytes_ahead / sizeof(T));
#endif
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value load(const T* from) {
    fetch_ahead(from);
    Value value;
    if constexpr (std::is_same_v<Value, T>)
      value = *from;
    else if constexpr (std::is_same_v<Value, Scalars<T>>)
      value = {{from[0], from[1], from[2], from[3]}};
    else
      std::memcpy(&value, from, sizeof(value));
    return value;
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static void store(T* to, const Value& value) {
    fetch_ahead(to);
    if constexpr (std::is_same_v<Value, T>)
      *to = value;
    else if constexpr (std::is_same_v<Value, Scalars<T>>)
      for (int n = 0; n < Value::size; ++n) to[n] = value[n];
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
    kernel.visit(b, i, j, k, [&](T y) { include(value, y); });
  }

#ifndef PARTITA_GPU
  void for_block(int b, const Block& cells, double& partial) const {
    double value = partial;  // which no store can alias
    kernel.template run_block<typename Kernel<T>::Vector>(b, cells,
                                                          [&](T y) { include(value, y); });
    partial = value;
  }
#endif

  KOKKOS_FORCEINLINE_FUNCTION void include(double& value, T result) const {
    const double y = sign * result;
    value = Kind == Reduction::sum ? value + y : value < y ? y : value;
  }
};

}  // namespace partita::step
