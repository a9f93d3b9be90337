// The order that this program states with PARTITA_IJK_VIEW, and its kernels in that order. The
// library's own files are built without it, so plans and halos carry it to them.
// Under it, a halo takes every View as (i, j, k, c), unless the View's pack states another order.
#pragma once

#include "partita/independent.hpp"
#include "partitions/exchange/loop_order.hpp"

namespace partita::detail {

#ifdef PARTITA_IJK_VIEW
using IjkView = PARTITA_IJK_VIEW;
static_assert(Kokkos::is_view<IjkView>::value && IjkView::rank >= 1 && IjkView::rank <= 3,
              "PARTITA_IJK_VIEW must be a Kokkos::View with one index for each axis, and no other");
constexpr bool views_are_ijk = true;
constexpr int fastest_axis =
    std::is_same_v<IjkView::array_layout, Kokkos::LayoutRight> ? IjkView::rank - 1 : 0;
#else
constexpr bool views_are_ijk = false;
constexpr int fastest_axis = 0;
#endif

constexpr LoopOrder loop_order{fastest_axis};

// As loop_order.axis(), for kernels.
KOKKOS_FORCEINLINE_FUNCTION constexpr int swapped_axis(int number) {
  return number == 0 ? fastest_axis : number == fastest_axis ? 0 : number;
}

// Throws std::invalid_argument if they differ.
void require_one_order(LoopOrder of_plan, LoopOrder of_caller);

// Gives a kernel its own indices in place of the loop's.
template <class Kernel>
struct Swapped {
  Kernel kernel;

  template <class Box, class... Rest,
            class = std::enable_if_t<
                std::is_invocable_v<const Kernel&, const Box&, int, int, int, Rest&...>>>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Box& b, int i, int j, int k,
                                              Rest&&... rest) const {
    const int index[3]{i, j, k};
    kernel(b, index[swapped_axis(0)], index[swapped_axis(1)], index[swapped_axis(2)], rest...);
  }
};

// True of the library's own kernels, which go through the same calls as the program's.
template <class Kernel>
constexpr bool takes_loop_indices = false;

template <class Kernel>
decltype(auto) in_loop_order(const Kernel& kernel) {
  if constexpr (fastest_axis == 0) {
    return kernel;
  } else {
    return inside_marks(kernel, [](const auto& plain) {
      using Plain = std::decay_t<decltype(plain)>;
      return std::conditional_t<takes_loop_indices<Plain>, Plain, Swapped<Plain>>{plain};
    });
  }
}

template <class Kernel>
using InLoopOrder = std::decay_t<decltype(in_loop_order(std::declval<Kernel>()))>;

}  // namespace partita::detail
