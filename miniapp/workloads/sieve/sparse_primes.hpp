// Crosses off primes that have few multiples in a sieve, on a host. Each multiple is a scattered
// write, so these use the modulo-210 wheel, which also skips the multiples of 7.
#pragma once

#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "miniapp/workloads/sieve/wheel.hpp"

namespace partita::sieve {

constexpr int wide_wheel = 7 * wheel;

// For a multiplier, how far it is to the next one on the wide wheel, and that one's residue.
struct WideStep {
  std::uint8_t gap;
  std::uint8_t residue;
};

inline constexpr auto step_after = [] {
  std::array<WideStep, 2 * wide_wheel> steps{};
  for (int from = 0; from < 2 * wide_wheel; ++from) {
    int to = from + 1;
    while (std::gcd(to, wide_wheel) != 1) ++to;
    steps[from] = {static_cast<std::uint8_t>(to - from),
                   static_cast<std::uint8_t>(to % wide_wheel)};
  }
  return steps;
}();

// For a batch of primes, the last multiple up to the start of a sieve. The divisions are done in
// doubles alone, since most CPUs cannot vectorise 64-bit products. Every whole number stays below
// 2^53, and so exact.
struct LastMultiples {
  static constexpr std::ptrdiff_t most = 1024;

  LastMultiples(const std::uint32_t* primes, std::ptrdiff_t count, std::uint64_t first_byte) {
    constexpr std::uint64_t radix = 1 << 15;
    const std::uint64_t turns = first_byte / 7;
    const std::uint64_t high_digits = turns / radix;
    const auto high = static_cast<double>(high_digits);
    const auto low = static_cast<double>(turns % radix);
    const auto beyond_turns = static_cast<double>(first_byte % 7 * wheel);
    for (std::ptrdiff_t n = 0; n < count; ++n) {
      const double prime = primes[n];
      const double inverse = 1 / prime;
      const auto remainder = [&](double whole) {
        return whole - std::rint(whole * inverse) * prime;
      };
      const double rest =
          wide_wheel * (remainder(remainder(high) * radix + low) + prime) + beyond_turns;
      multipliers[n] = static_cast<int>(rest * inverse);
      offsets[n] = multipliers[n] * prime - rest;
    }
  }

  std::array<int, most> multipliers;  // less some turns of the wide wheel
  std::array<double, most> offsets;   // from the start, and so never positive
};

// Each round takes one multiple of every prime in a batch and drops the primes that have left, so
// that no branch depends on how many multiples a prime has.
template <class SetBit>
[[gnu::always_inline]] inline void cross_off_sparse(std::uint64_t first_byte, std::uint32_t bytes,
                                                    const std::uint32_t* primes,
                                                    const std::uint32_t* primes_end,
                                                    const SetBit& set_bit) {
  struct Entry {
    std::uint64_t offset;
    std::uint32_t prime;
    std::uint32_t multiplier;
  };
  std::array<Entry, LastMultiples::most> entries;
  const std::uint64_t start = wheel * first_byte;
  const std::uint64_t end = std::uint64_t{wheel} * bytes;
  std::size_t kept = 0;
  const auto keep_next = [&](const Entry& entry) {
    const WideStep step = step_after[entry.multiplier];
    const std::uint64_t next = entry.offset + std::uint64_t{step.gap} * entry.prime;
    entries[kept] = {next, entry.prime, step.residue};
    kept += next < end ? 1 : 0;
  };
  while (primes < primes_end) {
    const std::ptrdiff_t count = std::min(LastMultiples::most, primes_end - primes);
    const LastMultiples last(primes, count, first_byte);
    for (std::ptrdiff_t n = 0; n < count; ++n, ++primes) {
      const std::uint32_t prime = *primes;
      if (std::uint64_t{prime} * prime < start)
        keep_next({static_cast<std::uint64_t>(static_cast<std::int64_t>(last.offsets[n])), prime,
                   static_cast<std::uint32_t>(last.multipliers[n])});
      else
        keep_next({std::uint64_t{prime} * (prime - 1) - start, prime, (prime - 1) % wide_wheel});
    }
    while (const std::size_t size = std::exchange(kept, 0)) {
      for (std::size_t n = 0; n < size; ++n) {
        const Entry entry = entries[n];
        set_bit(static_cast<std::uint32_t>(entry.offset * 8 / wheel));
        keep_next(entry);
      }
    }
  }
}

}  // namespace partita::sieve
