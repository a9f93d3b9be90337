// The fields of one call to a halo, as its kernels see them.
#pragma once

#include "partita/detail/agreement.hpp"
#include "partita/detail/halo_exchange.hpp"
#include "partita/pack.hpp"

namespace partita::detail {

template <class T>
struct ComponentWindows {
  Window<T> window;  // on the first component
  std::int64_t stride;

  KOKKOS_FORCEINLINE_FUNCTION Window<T> operator[](int component) const {
    Window<T> moved = window;
    moved.first += component * stride;
    return moved;
  }

  // With the axes in another order. An index into `strides` would cost a GPU thread its registers.
  KOKKOS_FORCEINLINE_FUNCTION ComponentWindows along(const std::uint8_t (&axes)[3]) const {
    const auto stride_along = [&](int axis) {
      return axis == 0 ? window.strides[0] : axis == 1 ? window.strides[1] : window.strides[2];
    };
    return {{window.first, {stride_along(axes[0]), stride_along(axes[1]), stride_along(axes[2])}},
            stride};
  }
};

template <class View>
constexpr bool names_its_layout = false;

template <class Data, class... Properties>
constexpr bool names_its_layout<Kokkos::View<Data, Properties...>> =
    (Kokkos::is_array_layout<Properties>::value || ...);

// A range of a pack's components.
template <class View>
struct HaloField {
  using value_type = typename View::value_type;
  static constexpr int rank = View::rank;

  static_assert(rank <= 4,
                "partita::Halo takes Views indexed (i, j, k, c) or (c, k, j, i), of rank 4 at "
                "most; pack one array for all boxes as it is, not in a std::vector");
  static_assert(rank == 1 || names_its_layout<View>,
                "partita::Halo cannot tell the order of this View's indices, since its default "
                "layout differs between backends; name LayoutLeft for (i, j, k) or LayoutRight for "
                "(k, j, i), or call partita::pack(exec, views, partita::IndexOrder::ijk) or ::kji");
  static_assert(!std::is_const_v<value_type>,
                "partita::Halo writes its Views, so none may be const");
  static_assert(std::is_trivially_copyable_v<value_type> &&
                    alignof(value_type) <= message_alignment,
                "partita::Halo needs values that are trivially copyable, and aligned to 16 bytes "
                "at most");

  Pack<View> pack;
  int first;
  int count;
  bool i_first;
  std::int64_t bytes_before = 0;  // in a message, for each of its cells

  KOKKOS_FORCEINLINE_FUNCTION ComponentWindows<value_type> at(const BlockCell& cell,
                                                              const MessageBytes& messages) const {
    auto windows = cell.in_mirror() ? of_mirror(~cell.block, messages) : of_view(cell.block);
    windows.window.first = &windows.window(0, cell.index[0], cell.index[1], cell.index[2]);
    return windows;
  }

  KOKKOS_FORCEINLINE_FUNCTION ComponentWindows<value_type> of_view(int b) const {
    const auto view = pack[b];
    const auto stride = [&](int axis) {
      if (axis >= rank) return 0;
      return static_cast<int>(i_first ? view.stride(axis) : view.stride(rank - 1 - axis));
    };
    // If there are several components, they are the last of (i, j, k, c), (i, j, c) or (i, c).
    return {{values_in_global_memory(view.data()) + first * stride(rank - 1),
             {stride(0), stride(1), stride(2)}},
            stride(rank - 1)};
  }

  KOKKOS_FORCEINLINE_FUNCTION ComponentWindows<value_type> of_mirror(
      int number, const MessageBytes& messages) const {
    const MirrorPlace place = messages.mirrors[number];
    std::byte* const start = messages.bytes + place.cells_before_message * messages.bytes_per_cell +
                             place.cells_of_message * bytes_before;
    return {{reinterpret_cast<value_type*>(start) + place.first, {1, place.row, place.plane}},
            place.cells_of_message};
  }
};

// A tuple that a kernel can go through.
template <class... Views>
struct HaloFields {
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Visit& /*visit*/) const {}

  std::int64_t place_in_messages(std::int64_t bytes_before) { return bytes_before; }
  void add_to(Digest& /*digest*/) const {}
};

template <class View, class... Rest>
struct HaloFields<View, Rest...> {
  HaloField<View> first;
  HaloFields<Rest...> rest;

  explicit HaloFields(const HaloField<View>& first, const HaloField<Rest>&... rest)
      : first(first), rest{rest...} {}

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Visit& visit) const {
    visit(first);
    rest.for_each(visit);
  }

  // Returns the bytes that a message has for each cell.
  std::int64_t place_in_messages(std::int64_t bytes_before) {
    first.bytes_before = bytes_before;
    return rest.place_in_messages(bytes_before +
                                  first.count * std::int64_t{sizeof(typename View::value_type)});
  }

  void add_to(Digest& digest) const {
    constexpr ValueType value = ValueType::of<typename View::value_type>();
    for (const int fact : {static_cast<int>(value.kind), value.bytes, first.first, first.count})
      digest.add(fact);
    rest.add_to(digest);
  }

  // Also gives each field its place.
  Contents contents_of(const HaloExchange& exchange) {
    Digest digest;
    digest.add(static_cast<std::int64_t>(exchange.number));
    add_to(digest);
    return {digest.value(), place_in_messages(0)};
  }
};

}  // namespace partita::detail
