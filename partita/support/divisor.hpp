#pragma once

#include "partita/backend/kokkos.hpp"

namespace partita::detail {

// Divides numbers below 2^31 by a multiplication and a shift: GPUs have no integer divider.
class Divisor {
 public:
  Divisor() = default;

  KOKKOS_FUNCTION explicit Divisor(std::uint32_t value) : value_(value) {
    while ((std::uint64_t{1} << shift_) < value) ++shift_;
    magic_ = static_cast<std::uint32_t>((((std::uint64_t{1} << shift_) - value) << 32) / value + 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION int value() const { return static_cast<int>(value_); }

  // Replaces `number` by the quotient, and returns the remainder.
  KOKKOS_FORCEINLINE_FUNCTION int split(std::uint32_t& number) const {
    const std::uint32_t quotient = (high_product(number, magic_) + number) >> shift_;
    const std::uint32_t remainder = number - quotient * value_;
    number = quotient;
    return static_cast<int>(remainder);
  }

 private:
  std::uint32_t value_ = 1;
  std::uint32_t magic_ = 1;
  std::uint32_t shift_ = 0;
};

}  // namespace partita::detail
