// Sieves a segment in a GPU team's scratch memory.
#pragma once

#include "miniapp/workloads/sieve/segment.hpp"

namespace partita::sieve {

constexpr std::uint32_t shared_prime_count = 256;

// Calls visit(offset) for the multiples of one prime among the first `end` numbers.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_multiple(std::uint32_t end, std::uint32_t prime,
                                                   const Start& start, const Visit& visit) {
  const Multiple first = first_multiple(prime, start);
  if (first.offset >= end) return;
  Gaps gaps = Gaps::from(first.index);
  const std::uint32_t stride = lesser(prime, end / 2);  // gaps are 2 to 6, so no sum overflows
  for (auto offset = static_cast<std::uint32_t>(first.offset); offset < end;
       offset += gaps.next() * stride)
    visit(offset);
}

template <bool Atomically>
KOKKOS_FORCEINLINE_FUNCTION void cross_off(HalfWord* words, std::uint32_t offset) {
  const std::uint32_t bit = bit_of(offset);
  if constexpr (Atomically)
    atomic_set_bits(words + bit / 32, 1U << bit % 32);
  else
    words[bit / 32] |= 1U << bit % 32;
}

template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void presieve_words(const Team& team, const Segment& segment,
                                                const Patterns& patterns) {
  auto* words = static_cast<HalfWord*>(team.scratch());
  const auto* large = reinterpret_cast<const HalfWord*>(segment.large);
  const HalfWord* pattern[Patterns::groups];
  patterns.locate(segment.first_byte, pattern);
  for (int word = team.rank(); word < static_cast<int>(segment.bytes / 4); word += team.size()) {
    std::uint32_t bits = large != nullptr ? large[word] : 0;
    PARTITA_UNROLL
    for (const HalfWord* group : pattern) bits |= group[word];
    constexpr std::uint64_t first_word = first_sieve_word();
    words[word] = segment.first_byte == 0 && word < 2
                      ? static_cast<std::uint32_t>(first_word >> 32 * word)
                      : bits;
  }
}

// A small prime has many multiples, so a warp's threads share it. Thirty-two steps of the wheel are
// exactly `prime` words, so each thread keeps one mask and one stride.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void cross_off_shared(const Team& team, const Segment& segment,
                                                  const std::uint32_t* primes,
                                                  std::uint32_t count) {
  auto* words = static_cast<HalfWord*>(team.scratch());
  const Start start(segment.first_byte);
  for (std::uint32_t share = team.rank(); share < lanes * count; share += team.size()) {
    const std::uint32_t prime = primes[share / lanes];
    const Multiple first = first_multiple(prime, start);
    const auto ahead =
        static_cast<std::uint32_t>(number_of(first.index + share % lanes)) - residue(first.index);
    const std::uint32_t bit = bit_of(static_cast<std::uint32_t>(first.offset) + ahead * prime);
    for (std::uint32_t word = bit / 32; word < segment.bytes / 4; word += lanes / 32 * prime)
      atomic_set_bits(words + word, 1U << bit % 32);
    rejoin_lanes();
  }
}

// A thread for each prime. Neighbouring primes have about as many multiples, so warps stay
// together.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void cross_off_each(const Team& team, const Segment& segment,
                                                const std::uint32_t* primes, std::uint32_t first,
                                                std::uint32_t count) {
  auto* words = static_cast<HalfWord*>(team.scratch());
  const Start start(segment.first_byte);
  const std::uint32_t limit = segment.prime_limit();
  const std::uint32_t end = wheel * segment.bytes;
  for (std::uint32_t round = first; round < count && primes[round] <= limit; round += team.size()) {
    const std::uint32_t n = round + team.rank();
    if (n < count && primes[n] <= limit)
      for_each_multiple(end, primes[n], start, [&](std::uint32_t offset) {
        cross_off<Team::shares_scratch>(words, offset);
      });
    if constexpr (Team::shares_scratch) rejoin_lanes();
  }
}

template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void sieve_on_gpu(const Team& team, const Segment& segment,
                                              const Patterns& patterns, const PrimeList& list) {
  const std::uint32_t count = list.for_segments();
  const std::uint32_t shared = Team::shares_scratch ? lesser(shared_prime_count, count) : 0;
  presieve_words(team, segment, patterns);
  team.barrier();
  cross_off_shared(team, segment, list.primes, shared);
  cross_off_each(team, segment, list.primes, shared, count);
  team.barrier();
}

}  // namespace partita::sieve
