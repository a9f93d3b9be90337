#pragma once

#include <utility>

#include "partita/backend/kokkos.hpp"

namespace partita::detail {

// A type of its own, so that the compiler knows that storing to a View of int cannot change it.
enum class Stride : int {};

// 32 bits save a GPU thread several registers.
using ViewOffset = std::conditional_t<on_gpu, int, std::ptrdiff_t>;

// T with a star for each axis.
template <class T, int Rank>
struct WithAxes : WithAxes<T*, Rank - 1> {};
template <class T>
struct WithAxes<T, 0> {
  using type = T;
};

// One box's View as a kernel gets it from a pack: a pointer, strides and extents, with no owner.
template <class T, int Rank, class Layout>
class alignas(16) BoxView {
 public:
  using value_type = T;

  BoxView() = default;

  template <class View>
  explicit BoxView(const View& view) : data_(view.data()) {
    for (int axis = 0; axis < Rank; ++axis) {
      strides_[slot(axis)] = static_cast<Stride>(view.stride(axis));
      extents_[axis] = static_cast<Stride>(view.extent(axis));
    }
  }

  template <class... Index>
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Index... index) const {
    static_assert(sizeof...(Index) == Rank, "a pack's View needs one index for each of its axes");
    return values_in_global_memory(
        data_)[offset(std::make_integer_sequence<int, Rank>(), index...)];
  }

  KOKKOS_FORCEINLINE_FUNCTION T* data() const { return data_; }
  KOKKOS_FORCEINLINE_FUNCTION std::size_t extent(int axis) const { return extent_int(axis); }
  KOKKOS_FORCEINLINE_FUNCTION int extent_int(int axis) const {
    return axis < Rank ? static_cast<int>(extents_[axis]) : 1;
  }
  KOKKOS_FORCEINLINE_FUNCTION std::size_t stride(int axis) const { return stride_int(axis); }
  KOKKOS_FORCEINLINE_FUNCTION std::size_t size() const {
    std::size_t size = 1;
    for (int axis = 0; axis < Rank; ++axis) size *= extent(axis);
    return size;
  }

  // The same values as a Kokkos::View that owns nothing, as Kokkos::subview needs.
  KOKKOS_FORCEINLINE_FUNCTION auto view() const { return view_of(data_); }

 protected:
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION auto view_of(Value* values) const {
    Kokkos::LayoutStride layout;
    for (int axis = 0; axis < Rank; ++axis) {
      layout.dimension[axis] = extent(axis);
      layout.stride[axis] = stride(axis);
    }
    return Kokkos::View<typename WithAxes<Value, Rank>::type, Kokkos::LayoutStride,
                        Kokkos::MemoryUnmanaged>(values, layout);
  }

  static constexpr int unit_axis = std::is_same_v<Layout, Kokkos::LayoutLeft>    ? 0
                                   : std::is_same_v<Layout, Kokkos::LayoutRight> ? Rank - 1
                                                                                 : -1;

 private:
  // The stride of one goes last, so that one 16-byte load brings all that a rank of 3 needs.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int slot(int axis) {
    return unit_axis == 0 ? (axis + Rank - 1) % Rank : axis;
  }

  KOKKOS_FORCEINLINE_FUNCTION int stride_int(int axis) const {
    return axis == unit_axis ? 1 : static_cast<int>(strides_[slot(axis)]);
  }

  template <int... Axis, class... Index>
  KOKKOS_FORCEINLINE_FUNCTION ViewOffset offset(std::integer_sequence<int, Axis...> /*axes*/,
                                                Index... index) const {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    if (((static_cast<std::size_t>(index) >= extent(Axis)) || ...))
      Kokkos::abort("partita::Pack: an index is out of bounds");
#endif
    return ((static_cast<ViewOffset>(index) * stride_int(Axis)) + ...);
  }

  // GCC keeps a const copy of a class on the stack unless it has a mutable member. A kernel that
  // starts with `const auto own = u[b]` would then not be vectorised.
  mutable T* data_ = nullptr;
  Stride strides_[Rank]{};
  Stride extents_[Rank]{};
};

// What a pack gives a chain's kernel. A compiler that refuses a store through it shows this name.
template <class Base>
class ReadOnlyUnless_as_output : public Base {
  using T = typename Base::value_type;

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit ReadOnlyUnless_as_output(const Base& view) : Base(view) {}

  template <class... Index>
  KOKKOS_FORCEINLINE_FUNCTION const T& operator()(Index... index) const {  // see as_output()
    return Base::operator()(index...);
  }
  KOKKOS_FORCEINLINE_FUNCTION const T* data() const { return Base::data(); }
  KOKKOS_FORCEINLINE_FUNCTION auto view() const { return Base::view_of(data()); }
};

// Between ghost cells, a row's first and last stores fill only part of a sector. An NVIDIA GPU
// reads the rest when it evicts the sector, which holds up other traffic. A prefetch just after the
// store reads it sooner; one before the store would read the whole line.
template <class Base>
class OutputView : public Base {
  using T = typename Base::value_type;

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit OutputView(const Base& view) : Base(view) {}
  OutputView(const OutputView&) = default;
  KOKKOS_FORCEINLINE_FUNCTION ~OutputView() { complete_sector(); }

  template <class... Index>
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Index... index) const {
    complete_sector();
    T& element = Base::operator()(index...);
    const int indices[]{static_cast<int>(index)...};
    last_ = &element;
    near_row_end_ = indices[row_axis] <= most_ghosts ||
                    indices[row_axis] >= Base::extent_int(row_axis) - 1 - most_ghosts;
    return element;
  }

 private:
  static constexpr int most_ghosts = 4;
  static constexpr int row_axis = Base::unit_axis > 0 ? Base::unit_axis : 0;

  KOKKOS_FORCEINLINE_FUNCTION void complete_sector() const {
    if (near_row_end_) prefetch(last_);
  }

  mutable const T* last_ = nullptr;
  mutable bool near_row_end_ = false;
};

}  // namespace partita::detail

namespace Kokkos {

// This overload never compiles. It gives Kokkos::subview(u[b], ...) a one-line error message.
template <class T, int Rank, class Layout, class... Ranges>
KOKKOS_FUNCTION int subview(const partita::detail::BoxView<T, Rank, Layout>& /*box*/,
                            Ranges... /*ranges*/) {
  static_assert(Rank < 0, "a pack's u[b] is no Kokkos::View; write subview(u[b].view(), ...)");
  return 0;
}

}  // namespace Kokkos
