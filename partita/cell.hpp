#pragma once

#include "partita/backend/kokkos.hpp"

namespace partita {

// The components of one cell of a field, as the kernel of a gather gets them.
template <class T>
class Cell {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Cell(const T* first, std::int64_t stride, int size)
      : first_(first), stride_(stride), size_(size) {}

  KOKKOS_FORCEINLINE_FUNCTION const T& operator[](int c) const {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    if (c < 0 || c >= size_) Kokkos::abort("partita::Cell: the gather has no such component");
#endif
    return first_[c * stride_];
  }

  KOKKOS_FORCEINLINE_FUNCTION int size() const { return size_; }

 private:
  mutable const T* first_;  // for the reason that BoxView gives
  std::int64_t stride_;
  int size_;
};

}  // namespace partita
