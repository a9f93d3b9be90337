// The multiples of the primes from 7 to 163 are copied from patterns, which costs far less than
// crossing them off. A group of primes has one pattern, which repeats with their product.
#pragma once

#include "miniapp/workloads/sieve/wheel.hpp"

namespace partita::sieve {

constexpr std::uint32_t first_sieving_prime = 167;

struct Patterns {
  static constexpr int groups = 16;

  // A GPU reads aligned words, so there a pattern repeats in words. A pattern runs on for `reach`
  // bytes past its period, so that no loop has to wrap around.
  static constexpr std::uint32_t unit = on_gpu ? 4 : 1;
  static constexpr std::uint32_t reach = on_gpu ? most_scratch_bytes : 8192;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::uint32_t product(int group) {
    constexpr std::uint32_t products[groups] = {
        7 * 11 * 13 * 17, 19 * 23 * 29, 31 * 163, 37 * 157, 41 * 151, 43 * 149, 47 * 139, 53 * 137,
        59 * 131,         61 * 127,     67 * 113, 71 * 109, 73 * 107, 79 * 103, 83 * 101, 89 * 97};
    return products[group];
  }

  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::uint32_t length(int group) {
    return unit * product(group) + reach;
  }

  // Where each pattern stands for sieve byte `byte`, which is a multiple of the unit.
  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION void locate(std::uint64_t byte, const Word* (&found)[groups]) const {
    std::uint32_t start = 0;
    PARTITA_UNROLL
    for (int group = 0; group < groups; ++group) {
      found[group] = reinterpret_cast<const Word*>(bytes + start +
                                                   byte % (std::uint64_t{unit} * product(group)));
      start += length(group);
    }
  }

  static std::vector<std::uint8_t> make() {
    std::vector<std::uint8_t> all;
    for (int group = 0; group < groups; ++group) {
      const std::size_t start = all.size();
      all.resize(start + length(group));
      for (std::uint32_t prime = 7, rest = product(group); rest > 1; ++prime) {
        if (rest % prime != 0) continue;
        rest /= prime;
        Gaps gaps = Gaps::from(0);
        for (std::uint32_t multiple = prime; multiple < wheel * length(group);
             multiple += gaps.next() * prime)
          all[start + multiple / wheel] |= 1U << bit_of(multiple) % 8;
      }
    }
    return all;
  }

  const std::uint8_t* bytes;
};

// Two in five numbers on the wheel have one of the patterns' first six primes as a factor. Testing
// for that costs a GPU less than crossing the number off again in a window.
class SmallFactors {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit SmallFactors(std::uint64_t first_byte)
      : start_(wheel * static_cast<std::uint32_t>(first_byte % (7 * 11 * 13 * 17 * 19 * 23))) {}

  KOKKOS_FORCEINLINE_FUNCTION bool divide(std::uint32_t offset) const {
    const std::uint32_t n = start_ + offset;
    return n % 7 == 0 || n % 11 == 0 || n % 13 == 0 || n % 17 == 0 || n % 19 == 0 || n % 23 == 0;
  }

 private:
  std::uint32_t start_;
};

// The patterns cross off their own primes and leave 1, so the first 64 bits are put right by this.
KOKKOS_FORCEINLINE_FUNCTION constexpr std::uint64_t first_sieve_word() {
  std::uint64_t composite = 1;
  for (std::uint32_t divisor = 7; divisor <= 13; divisor += 2)
    for (std::uint32_t number = divisor * divisor; number < 8 * wheel; number += divisor)
      if ((residue_set >> number % wheel & 1) != 0)
        composite |= std::uint64_t{1} << (8 * number / wheel);
  return composite;
}

}  // namespace partita::sieve
