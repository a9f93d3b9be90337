// The modulo-30 wheel. Byte n of a sieve stands for the eight numbers from 30n to 30n + 29 that 2,
// 3 and 5 do not divide: 30n + 1, 7, 11, 13, 17, 19, 23 and 29. A set bit means composite.
#pragma once

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/backend/reciprocals.hpp"

namespace partita::sieve {

constexpr std::uint32_t wheel = 30;
constexpr std::uint32_t residue_set = 0x208A2882;  // bit r is set if r is one of the eight

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t residue(std::uint32_t index) {
  return 0x1D1713110D0B0701ULL >> (8 * index) & 0xFF;
}

// The number that a bit stands for, both counted from the same byte.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t number_of(std::uint64_t bit) {
  return bit / 8 * wheel + residue(bit % 8);
}

// The inverse. The residues are so evenly spread that it is just floor(8 x number / 30). The
// product is exact for numbers on the wheel, up to 2^30.
constexpr std::uint32_t most_span_bytes = 32 << 20;
static_assert(wheel * most_span_bytes <= 1 << 30);
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t bit_of(std::uint32_t number) {
  return high_product(number, 0x44444444U);
}

// How many bits stand for numbers below 30 x byte + rest, for a rest from 0 to 30.
inline std::uint64_t bits_below(std::uint64_t byte, std::uint64_t rest) {
  return 8 * byte + popcount(residue_set & ((1U << rest) - 1));
}

// The gaps between residues, four bits each, rotated so that the next gap comes first.
struct Gaps {
  std::uint32_t packed;

  KOKKOS_FORCEINLINE_FUNCTION static Gaps from(std::uint32_t index) {
    return {static_cast<std::uint32_t>(0x2642424626424246ULL >> (4 * index))};
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t next() {
    const std::uint32_t gap = packed & 15;
    packed = packed >> 4 | packed << 28;
    return gap;
  }
};

// Where a sieve starts.
struct Start {
  std::uint64_t byte;
  double rounded;

  KOKKOS_FORCEINLINE_FUNCTION explicit Start(std::uint64_t first_byte)
      : byte(first_byte), rounded(static_cast<double>(static_cast<std::int64_t>(first_byte))) {}
};

struct Multiple {
  std::uint64_t offset;  // from the start
  std::uint32_t index;   // of the multiplier's residue
};

// The first multiple of `prime` to cross off: on the wheel, and no less than the start or its
// square. `offset` is that of the first multiple past the start, and only its multiplier's residue
// matters.
KOKKOS_FORCEINLINE_FUNCTION Multiple first_on_wheel(std::uint32_t prime, const Start& start,
                                                    std::uint32_t multiplier,
                                                    std::uint64_t offset) {
  const std::uint64_t square = std::uint64_t{prime} * prime;
  if (square >= wheel * start.byte) {
    multiplier = prime;
    offset = square - wheel * start.byte;
  }
  multiplier %= wheel;
  const std::uint32_t to_wheel = lowest_set_bit(residue_set >> multiplier);
  return {offset + std::uint64_t{to_wheel} * prime, bit_of(multiplier + to_wheel)};
}

// There is no 64-bit division. The quotient from a double is off by less than 3 for a prime over
// 100, and any remainder serves, since 30 more or less in the multiplier leave its residue the
// same.
KOKKOS_FORCEINLINE_FUNCTION Multiple first_multiple(std::uint32_t prime, const Start& start) {
  const double inverse = reciprocal(static_cast<double>(prime));
  const auto quotient =
      static_cast<std::uint64_t>(static_cast<std::int64_t>(start.rounded * inverse) - 4);
  const std::uint64_t rest = wheel * (start.byte - quotient * prime);
  const auto multiplier = static_cast<std::uint32_t>(
      static_cast<int>(static_cast<double>(static_cast<std::int64_t>(rest)) * inverse) + 1);
  return first_on_wheel(prime, start, multiplier, std::uint64_t{multiplier} * prime - rest);
}

// The sieving primes from 167 up, in order. They are made on the device, and so is their count.
struct PrimeList {
  std::uint32_t* primes;
  std::uint32_t* count;
  std::uint32_t most_for_segments;  // later ones seldom hit a segment, and are left to a window

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t for_segments() const {
    return lesser(*count, most_for_segments);
  }
};

}  // namespace partita::sieve
