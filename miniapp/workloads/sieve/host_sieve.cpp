#include "miniapp/workloads/sieve/host_sieve.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "miniapp/workloads/sieve/first_multiples.hpp"

namespace partita::sieve {
namespace {

constexpr std::uint32_t l1_block = 32 << 10;
constexpr std::uint32_t l1_prime_count = 768;  // those with several turns in a block

// One turn of the wheel crosses off each of the eight bits once, and moves on by `prime` bytes.
// Keeping the places in order of their bit makes the masks constants, for any prime.
struct Turn {
  std::uint32_t prime;
  std::uint32_t base;
  std::array<std::uint32_t, 8> places;  // from `base`, and no more than `prime`

  Turn() = default;

  Turn(std::uint32_t sieving_prime, const Start& start) : prime(sieving_prime) {
    const Multiple first = first_multiple(prime, start);
    base = static_cast<std::uint32_t>(first.offset / wheel);
    auto offset = static_cast<std::uint32_t>(first.offset % wheel);
    Gaps gaps = Gaps::from(first.index);
    for (int step = 0; step < 8; ++step, offset += gaps.next() * prime)
      places[bit_of(offset) % 8] = bit_of(offset) / 8;
  }

  void run_whole_turns(std::uint8_t* sieve, std::uint32_t end) {
    std::array<std::size_t, 8> at;  // local copies, which the byte stores cannot alias
    std::copy(places.begin(), places.end(), at.begin());
    const std::size_t stride = prime;
    std::size_t turn = base;
    for (; turn + stride < end; turn += stride) {
      PARTITA_UNROLL
      for (int bit = 0; bit < 8; ++bit) (sieve + turn)[at[bit]] |= 1U << bit;
    }
    base = static_cast<std::uint32_t>(turn);
  }

  // Places past the end go to spare bytes, which is cheaper than a branch that cannot be predicted.
  void finish(std::uint8_t* sieve, std::uint32_t end) {
    run_whole_turns(sieve, end);
    PARTITA_UNROLL
    for (std::uint32_t bit = 0; bit < 8; ++bit)
      sieve[std::min(base + places[bit], end + bit)] |= 1U << bit;
  }
};

void presieve(std::uint8_t* sieve, const Segment& segment, std::uint32_t first, std::uint32_t last,
              const Patterns& patterns) {
  for (; first < last; first += Patterns::reach) {
    const std::uint8_t* pattern[Patterns::groups];
    patterns.locate(segment.first_byte + first, pattern);
    std::uint8_t* bytes = sieve + first;
    const std::size_t count = std::min(Patterns::reach, last - first);
    if (segment.large != nullptr)
      std::copy_n(segment.large + first, count, bytes);
    else
      std::fill_n(bytes, count, 0);
    for (int group = 0; group < Patterns::groups; group += 4) {
      const std::uint8_t *a = pattern[group], *b = pattern[group + 1], *c = pattern[group + 2],
                         *d = pattern[group + 3];
      PARTITA_VECTORISE
      for (std::size_t n = 0; n < count; ++n) bytes[n] |= a[n] | b[n] | c[n] | d[n];
    }
  }
}

// Sets bits in a sieve that is larger than the cache. It asks for each bit's line at once, and sets
// the bit only after many more have been asked for, so that the misses overlap.
class DelayedWriter {
 public:
  explicit DelayedWriter(std::uint8_t* sieve) : sieve_(sieve) { pending_.fill(nothing); }

  void set(std::uint32_t bit) {
    host_prefetch(sieve_ + bit / 8);
    const std::uint32_t due = std::exchange(pending_[next_++ % pending_.size()], bit);
    if (due != nothing) sieve_[due / 8] |= 1U << due % 8;
  }

  void flush() const {
    for (const std::uint32_t due : pending_)
      if (due != nothing) sieve_[due / 8] |= 1U << due % 8;
  }

 private:
  static constexpr std::uint32_t nothing = ~0U;

  std::uint8_t* sieve_;
  std::array<std::uint32_t, 256> pending_;
  std::size_t next_ = 0;
};

// For primes with few multiples. Each round takes one multiple of every prime in a batch and drops
// the primes that have left, so that no branch depends on how many multiples a prime has.
template <class SetBit>
[[gnu::always_inline]] inline void cross_off_sparse(std::uint32_t bytes, const Start start,
                                                    const std::uint32_t* primes,
                                                    const std::uint32_t* primes_end,
                                                    const SetBit& set_bit) {
  struct Entry {
    std::uint32_t offset;
    std::uint32_t prime;
    Gaps gaps;
  };
  std::array<Entry, FirstMultiples::most> entries;
  const std::uint32_t end = wheel * bytes;
  while (primes < primes_end) {
    const std::ptrdiff_t count = std::min(FirstMultiples::most, primes_end - primes);
    const FirstMultiples firsts(primes, count, start);
    std::size_t size = 0;
    for (std::ptrdiff_t n = 0; n < count; ++n, ++primes) {
      const Multiple first = firsts[n];
      entries[size] = {static_cast<std::uint32_t>(first.offset), *primes, Gaps::from(first.index)};
      size += first.offset < end ? 1 : 0;
    }
    for (std::size_t kept = 0; size > 0; size = std::exchange(kept, 0)) {
      for (std::size_t n = 0; n < size; ++n) {
        Entry entry = entries[n];
        set_bit(bit_of(entry.offset));
        const std::uint64_t next = entry.offset + std::uint64_t{entry.gaps.next()} * entry.prime;
        entry.offset = static_cast<std::uint32_t>(next);
        entries[kept] = entry;
        kept += next < end ? 1 : 0;
      }
    }
  }
}

}  // namespace

void sieve_on_host(std::uint8_t* scratch, const Segment& segment, const Patterns& patterns,
                   const PrimeList& list) {
  const Start start(segment.first_byte);
  const std::uint32_t* primes = list.primes;
  const std::uint32_t* end = std::upper_bound(primes, primes + *list.count, segment.prime_limit());
  const std::uint32_t* sparse =
      std::upper_bound(primes, end, segment.bytes);  // less than a turn each
  const auto small_count = std::min<std::size_t>(l1_prime_count, sparse - primes);

  std::array<Turn, l1_prime_count> small;
  for (std::size_t n = 0; n < small_count; ++n) small[n] = Turn(primes[n], start);
  for (std::uint32_t block = 0; block < segment.bytes; block += l1_block) {
    const std::uint32_t block_end = std::min(block + l1_block, segment.bytes);
    presieve(scratch, segment, block, block_end, patterns);
    for (std::size_t n = 0; n < small_count; ++n) small[n].run_whole_turns(scratch, block_end);
  }
  for (std::size_t n = 0; n < small_count; ++n) small[n].finish(scratch, segment.bytes);
  for (const std::uint32_t* prime = primes + small_count; prime < sparse; ++prime)
    Turn(*prime, start).finish(scratch, segment.bytes);
  cross_off_sparse(segment.bytes, start, sparse, end,
                   [scratch](std::uint32_t bit) { scratch[bit / 8] |= 1U << bit % 8; });
  if (segment.first_byte == 0) *reinterpret_cast<Word*>(scratch) = first_sieve_word();
}

void cross_off_large_on_host(std::uint8_t* window, std::uint64_t first_byte, std::uint32_t bytes,
                             const PrimeList& list) {
  const std::uint32_t* first = list.primes + std::min(segment_prime_count, *list.count);
  DelayedWriter writer(window);
  cross_off_sparse(bytes, Start(first_byte), first, list.primes + *list.count,
                   [&](std::uint32_t bit) { writer.set(bit); });
  writer.flush();
}

}  // namespace partita::sieve
