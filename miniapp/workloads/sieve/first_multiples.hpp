// first_multiple() for a batch of primes, on a host. The divisions are done in doubles alone, since
// most CPUs cannot vectorise 64-bit products. Every whole number stays below 2^53, and so exact.
#pragma once

#include <array>
#include <cmath>

#include "miniapp/workloads/sieve/wheel.hpp"

namespace partita::sieve {

class FirstMultiples {
 public:
  static constexpr std::ptrdiff_t most = 1024;

  FirstMultiples(const std::uint32_t* primes, std::ptrdiff_t count, const Start& start)
      : primes_(primes), start_(start) {
    constexpr std::uint64_t radix = 1 << 15;
    const std::uint64_t high_digits = start.byte / radix;
    const auto high = static_cast<double>(high_digits);
    const auto low = static_cast<double>(start.byte % radix);
    for (std::ptrdiff_t n = 0; n < count; ++n) {
      const double prime = primes[n];
      const double inverse = 1 / prime;
      const auto remainder = [&](double whole) {
        return whole - std::rint(whole * inverse) * prime;
      };
      const double rest = wheel * (remainder(remainder(high) * radix + low) + prime);
      multipliers_[n] = static_cast<int>(rest * inverse) + 1;
      offsets_[n] = multipliers_[n] * prime - rest;
    }
  }

  Multiple operator[](std::ptrdiff_t n) const {
    return first_on_wheel(primes_[n], start_, multipliers_[n],
                          static_cast<std::int64_t>(offsets_[n]));
  }

 private:
  const std::uint32_t* primes_;
  Start start_;
  std::array<int, most> multipliers_;
  std::array<double, most> offsets_;
};

}  // namespace partita::sieve
