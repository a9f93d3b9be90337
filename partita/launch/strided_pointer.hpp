#pragma once

#include "partita/backend/kokkos.hpp"

namespace partita::detail {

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
