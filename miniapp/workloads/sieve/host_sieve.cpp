#include "miniapp/workloads/sieve/host_sieve.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "miniapp/workloads/sieve/sparse_primes.hpp"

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

// Sets bits in a sieve that is larger than the cache. They wait in a bucket for their block, so
// that a block is fetched once for many of them.
class Buckets {
 public:
  Buckets(std::uint8_t* sieve, std::uint32_t bytes, std::uint32_t* room)
      : sieve_(sieve), bytes_(bytes), room_(room) {
    for (std::uint32_t block = 0; block * bucket_block < bytes; ++block)
      next_[block] = start_of(block);
  }

  void set(std::uint32_t bit) {
    const std::uint32_t block = bit / 8 / bucket_block;
    std::uint32_t* const place = next_[block]++;
    *place = bit;
    host_prefetch(place + 32);  // a CPU cannot follow so many streams by itself
    if (place == start_of(block) + (bucket_bits - 1)) empty(block);
  }

  void empty_all() {
    for (std::uint32_t block = 0; block * bucket_block < bytes_; ++block) empty(block);
  }

 private:
  std::uint32_t* start_of(std::size_t block) const { return room_ + block * bucket_bits; }

  [[gnu::noinline]] void empty(std::uint32_t block) {
    std::uint8_t* const sieve = sieve_;
    const std::uint32_t end = std::min(bytes_, (block + 1) * bucket_block);
    // Reads, since an EPYC drops most of so many prefetches.
    const volatile std::uint8_t* lines = sieve;
    for (std::uint32_t byte = block * bucket_block; byte < end; byte += 64) (void)lines[byte];
    std::for_each(start_of(block), std::exchange(next_[block], start_of(block)),
                  [sieve](std::uint32_t bit) { sieve[bit / 8] |= 1U << bit % 8; });
  }

  std::uint8_t* sieve_;
  std::uint32_t bytes_;
  std::uint32_t* room_;
  std::array<std::uint32_t*, most_host_share / bucket_block> next_;
};

}  // namespace

void sieve_on_host(std::uint8_t* scratch, const Segment& segment, const Patterns& patterns,
                   const PrimeList& list) {
  const Start start(segment.first_byte);
  const std::uint32_t* primes = list.primes;
  const std::uint32_t* end =
      std::upper_bound(primes, primes + list.for_segments(), segment.prime_limit());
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
  cross_off_sparse(segment.first_byte, segment.bytes, sparse, end,
                   [scratch](std::uint32_t bit) { scratch[bit / 8] |= 1U << bit % 8; });
  if (segment.first_byte == 0) *reinterpret_cast<Word*>(scratch) = first_sieve_word();
}

void cross_off_large_on_host(std::uint8_t* window, std::uint64_t first_byte, std::uint32_t bytes,
                             const PrimeList& list, std::uint32_t* bucket_room) {
  const std::uint32_t* first = list.primes + list.for_segments();
  Buckets buckets(window, bytes, bucket_room);
  cross_off_sparse(first_byte, bytes, first, list.primes + *list.count,
                   [&](std::uint32_t bit) { buckets.set(bit); });
  buckets.empty_all();
}

}  // namespace partita::sieve
