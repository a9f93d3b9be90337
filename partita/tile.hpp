#pragma once

#include "partita/backend/kokkos.hpp"
#include "partita/over.hpp"

namespace partita {

namespace detail {

// Where a launch keeps its temporaries. It is a constant of each launch's code, so the compiler
// leaves only one way to index them there.
enum class Keeping {
  stored,        // in main memory, for whole boxes
  in_place,      // in the View that a host has gathered
  host_rings,    // a few planes of a tile, with each component of a row apart
  probed_rings,  // the same, while each pack that is read tells the thread's observers
  shared_rings   // planes with the components of a cell together, so that they share one address
};

}  // namespace detail

// The first argument of a chain's kernels. It converts to the box's number, and tells a temporary
// where its values are.
struct Tile {
  KOKKOS_FORCEINLINE_FUNCTION operator int() const { return box_; }

  // The rest is the library's own.
  detail::Keeping keeping_;
  int box_;
  int march_axis_;
  int origin_[3];
  std::byte* rings_;  // or that View's first value
  int strides_[3]{};  // of that View, along j, k and its components

#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
  int index_[3]{};
  detail::Reach reach_{};  // of the kernel
#endif

  KOKKOS_FORCEINLINE_FUNCTION Tile for_call([[maybe_unused]] const detail::Reach& reach,
                                            [[maybe_unused]] int i, [[maybe_unused]] int j,
                                            [[maybe_unused]] int k) const {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    Tile call = *this;
    call.index_[0] = i, call.index_[1] = j, call.index_[2] = k;
    call.reach_ = reach;
    return call;
#else
    return *this;
#endif
  }
};

}  // namespace partita
