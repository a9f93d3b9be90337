#pragma once

#include "partita/backend/kokkos.hpp"

namespace partita {

namespace detail {

template <class Kernel>
struct EachComponent {
  Kernel kernel;
  int components;

  // `Box` is an int, or a chain's Tile.
  template <class Box, class... Value>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Box& b, int i, int j, int k,
                                              Value&&... value) const {
    for (int c = 0; c < components; ++c) kernel(b, i, j, k, c, value...);
  }
};

}  // namespace detail

// Makes a kernel that takes (b, i, j, k, c), for each c below `components`, into one that any
// launch takes. In a reduction the value comes after c.
template <class Kernel>
detail::EachComponent<Kernel> each_component(int components, const Kernel& kernel) {
  return {kernel, components};
}

}  // namespace partita
