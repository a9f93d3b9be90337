// The sieve's kernels.
#pragma once

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/tuned/tilings.hpp"
#include "miniapp/workloads/sieve/host_sieve.hpp"
#include "miniapp/workloads/sieve/segment_gpu.hpp"

namespace partita::sieve {

// The numbers of one interval, as bits counted from `first_byte`.
struct Stretch {
  using Tiling = SegmentTiling;
  static constexpr int default_team = on_gpu ? 512 : 1;
  static constexpr int team_segment = on_gpu ? 32 << 10 : 512 << 10;
  static constexpr int lone_segment = on_gpu ? 256 : team_segment;
  static constexpr int scratch_bytes(int segment) { return segment + 64; }

  Patterns patterns;
  PrimeList list;
  const std::uint8_t* large;  // the window, from `first_byte` on; or null
  std::uint64_t first_byte;
  std::int64_t first_bit;
  std::int64_t end_bit;

  std::int64_t bytes() const { return ceil_div(end_bit, 64) * 8; }

  // Sieves the bytes of `span`, then calls visit(word's position, its primes) for this thread's
  // words.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void sieve(const Team& team, const Span& span,
                                         const Visit& visit) const {
    const std::int64_t first_word = span.first / 8;
    const auto words = static_cast<int>(lesser(span.last / 8, (end_bit + 63) / 64) - first_word);
    const Segment segment{first_byte + span.first, 8U * words,
                          large != nullptr ? large + span.first : nullptr};
    if constexpr (on_gpu)
      sieve_on_gpu(team, segment, patterns, list);
    else
      sieve_on_host(static_cast<std::uint8_t*>(team.scratch()), segment, patterns, list);

    auto* composite = static_cast<Word*>(team.scratch());
    if (team.rank() == 0) {  // bits outside the interval count as composite
      for (std::int64_t word = 0, before = first_bit - 64 * first_word; before > 0;
           ++word, before -= 64)
        composite[word] |= before >= 64 ? ~Word{0} : (Word{1} << before) - 1;
      if (const std::int64_t beyond = 64 * (first_word + words) - end_bit; beyond > 0)
        composite[words - 1] |= ~Word{0} << (64 - beyond);
    }
    team.barrier();
    const int stride = on_gpu ? team.size() : 1;
    for (int word = team.rank(); word < words; word += stride)
      visit(first_word + word, ~composite[word]);
  }
};

struct CountPrimes : Stretch {
  unsigned long long* count;
  int off_wheel;  // how many of 2, 3 and 5 the interval holds

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const Span& span) const {
    int found = 0;
    sieve(team, span, [&](std::int64_t /*word*/, Word primes) { found += popcount(primes); });
    found = team.sum(found) + (span.first == 0 ? off_wheel : 0);
    if (team.rank() == 0) atomic_add_count(count, found);
  }
};

// Keeps the primes as a bitmap, with a count for each segment. Its extent is whole segments.
struct MapPrimes : Stretch {
  Word* bitmap;
  std::uint32_t* segment_counts;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const Span& span) const {
    int found = 0;
    sieve(team, span, [&](std::int64_t word, Word primes) {
      bitmap[word] = primes;
      found += popcount(primes);
    });
    found = team.sum(found);
    if (team.rank() == 0) segment_counts[span.first / team_segment] = found;
  }
};

// Turns that bitmap into the list of sieving primes.
struct ListPrimes : MapPrimes {
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const Span& span) const {
    std::uint32_t earlier = 0;
    for (std::int64_t segment = team.rank(); segment < span.first / team_segment;
         segment += team.size())
      earlier += segment_counts[segment];
    earlier = team.sum(earlier);

    const std::int64_t all_words = (end_bit + 63) / 64;
    const std::int64_t share = team_segment / 8 / team.size();
    const std::int64_t first = span.first / 8 + team.rank() * share;
    const std::int64_t last = lesser(first + share, all_words);
    std::uint32_t own = 0;
    for (std::int64_t word = first; word < last; ++word) own += popcount(bitmap[word]);

    std::uint32_t place = earlier + team.sum_before(own);
    for (std::int64_t word = first; word < last; ++word)
      for (Word bits = bitmap[word]; bits != 0; bits &= bits - 1)
        list.primes[place++] =
            static_cast<std::uint32_t>(number_of(64 * word + lowest_set_bit(bits)));
    if (first < last && last == all_words) *list.count = place;
  }
};

// Zeroes 64-bit words. Given a list, it empties that too, so that no step uses the last one's
// primes.
struct Clear {
  using Tiling = LineTiling<4>;

  void* words;
  std::uint32_t* list_count;

  template <class Line>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Line& cells) const {
    cells.assign([&](std::int64_t i) -> Word& { return static_cast<Word*>(words)[i]; },
                 [](std::int64_t /*i*/) { return Word{0}; });
    if (cells.first == 0 && list_count != nullptr) *list_count = 0;
  }
};

// Crosses off the multiples of large primes in a window. GPU threads share the window, which stays
// in L2, and divide the primes. Each write there is an atomic, so they skip the multiples that the
// patterns hold anyway. Host threads divide the window, and so need no atomics. Theirs is larger
// than the cache, so the writes wait in a bucket for each block of it.
struct CrossOffLarge {
  using Tiling = IndexTiling;

  PrimeList list;
  std::uint8_t* window;
  std::uint64_t first_byte;
  std::int64_t bytes;
  std::int64_t share;  // on a GPU, the number of threads; on a host, the bytes for each
  std::uint32_t* bucket_room;

  template <class Index>  // so that a GPU compiler never sees the host's branch
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index thread) const {
    if constexpr (on_gpu) {
      const Start start(first_byte);
      const SmallFactors small_factors(first_byte);
      const auto cross_off_if_new = [&](std::uint32_t offset) {
        if (!small_factors.divide(offset))
          cross_off<true>(reinterpret_cast<HalfWord*>(window), offset);
      };
      const std::uint32_t count = *list.count;
      for (std::int64_t round = list.for_segments(); round < count; round += share) {
        if (round + thread < count)
          for_each_multiple(wheel * bytes, list.primes[round + thread], start, cross_off_if_new);
        rejoin_lanes();
      }
    } else {
      const std::int64_t first = thread * share;
      cross_off_large_on_host(window + first, first_byte + first,
                              static_cast<std::uint32_t>(lesser(share, bytes - first)), list,
                              bucket_room + thread * bucket_room_for(share));
    }
  }
};

}  // namespace partita::sieve
