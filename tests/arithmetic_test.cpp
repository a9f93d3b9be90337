// Kernels divide by multiplying, which is exact only within a stated range.
#include <gtest/gtest.h>

#include <numeric>

#include "miniapp/workloads/sieve/sparse_primes.hpp"
#include "partita/support/divisor.hpp"
#include "partitions/random.hpp"
#include "partitions/whole_number.hpp"

namespace partita::test {
namespace {

using detail::Divisor;

TEST(Divisor, IsExactBelowTwoToThe31) {
  Random random(1);
  for (int trial = 0; trial < 100'000; ++trial) {
    const auto divisor = static_cast<std::uint32_t>(random.between(1, 1 << trial % 29));
    const auto number =
        static_cast<std::uint32_t>(random.between(0, 0x7FFFFFFF) / divisor * divisor - trial % 2) &
        0x7FFFFFFFU;
    std::uint32_t quotient = number;
    ASSERT_EQ(static_cast<std::uint32_t>(Divisor(divisor).split(quotient)), number % divisor);
    ASSERT_EQ(quotient, number / divisor);
  }
}

// The product's error grows with the number, so the two ends of a span bound it.
TEST(Wheel, FindsTheBitsAtBothEndsOfTheLongestSpan) {
  for (const std::uint32_t byte : {0U, sieve::most_span_bytes - 1})
    for (std::uint32_t bit = 8 * byte; bit < 8 * byte + 8; ++bit)
      EXPECT_EQ(sieve::bit_of(static_cast<std::uint32_t>(sieve::number_of(bit))), bit);
}

sieve::Multiple exact_first_multiple(std::uint32_t prime, std::int64_t byte) {
  const Wide start = Wide{byte} * sieve::wheel;
  Wide multiplier = std::max<Wide>(prime, (start + prime - 1) / prime);
  const auto residue = [&] { return static_cast<std::uint32_t>(multiplier % sieve::wheel); };
  while (std::gcd(residue(), sieve::wheel) != 1) ++multiplier;
  return {static_cast<std::uint64_t>(multiplier * prime - start), sieve::bit_of(residue())};
}

std::vector<std::uint32_t> exact_sparse_bits(std::uint32_t prime, std::int64_t byte,
                                             std::uint32_t bytes) {
  const Wide start = Wide{byte} * sieve::wheel;
  std::vector<std::uint32_t> bits;
  for (Wide multiplier = std::max<Wide>(prime, start / prime + 1);
       multiplier * prime < start + Wide{bytes} * sieve::wheel; ++multiplier) {
    const auto offset = static_cast<std::uint64_t>(multiplier * prime - start);
    if (std::gcd(static_cast<int>(multiplier % sieve::wide_wheel), sieve::wide_wheel) == 1)
      bits.push_back(static_cast<std::uint32_t>(
          sieve::bits_below(offset / sieve::wheel, offset % sieve::wheel)));
  }
  return bits;
}

// Any number on the wheel does for a prime. Rounding matters most beside its multiples.
TEST(Wheel, FindsFirstMultiplesUpToTwoToThe64) {
  constexpr std::int64_t last_byte = ~std::uint64_t{0} / sieve::wheel;
  const std::int64_t first_bit = sieve::bit_of(167);
  constexpr std::int64_t last_bit = std::int64_t{0xFFFFFFFF} / sieve::wheel * 8;
  Random random(2);
  for (int trial = 0; trial < 200'000; ++trial) {
    const auto prime = static_cast<std::uint32_t>(
        sieve::number_of(random.between(first_bit, last_bit >> random.between(0, 22))));
    std::int64_t byte = random.between(0, last_byte >> std::max(0, trial % 97 - 38));
    if (trial % 2 == 0) byte = std::max<std::int64_t>(0, byte / prime * prime + trial % 3 - 1);
    const sieve::Start start(byte);
    const sieve::Multiple exact = exact_first_multiple(prime, byte);
    const sieve::Multiple found = sieve::first_multiple(prime, start);
    ASSERT_EQ(found.offset, exact.offset) << prime << " from byte " << byte;
    ASSERT_EQ(found.index, exact.index) << prime << " from byte " << byte;

    constexpr std::uint32_t most_bytes = 256 << 20;
    const auto bytes = static_cast<std::uint32_t>(std::min<std::uint64_t>(prime, most_bytes));
    std::vector<std::uint32_t> bits;
    sieve::cross_off_sparse(byte, bytes, &prime, &prime + 1,
                            [&](std::uint32_t bit) { bits.push_back(bit); });
    ASSERT_EQ(bits, exact_sparse_bits(prime, byte, bytes)) << prime << " from byte " << byte;
  }
}

struct Division {
  std::uint32_t prime;
  std::int64_t byte;
  double x;

  // What a kernel makes of those.
  sieve::Multiple multiple;
  double reciprocal;
  double root;
};

struct Divide {
  Division* all;

  KOKKOS_FUNCTION void operator()(int n) const {
    Division& one = all[n];
    one.multiple = sieve::first_multiple(one.prime, sieve::Start(one.byte));
    one.reciprocal = reciprocal(one.x);
    one.root = root_of_quotient(one.prime, fabs(one.x));
  }
};

// A small prime far from 0 has the largest quotient, and so needs the best reciprocal.
TEST(Reciprocals, AreGoodEnoughInAKernel) {
  constexpr std::int64_t last_byte = ~std::uint64_t{0} / sieve::wheel;
  Random random(3);
  std::vector<Division> cases(100'000);
  for (Division& one : cases) {
    one.prime = static_cast<std::uint32_t>(sieve::number_of(random.between(44, 4000)));
    one.byte = random.between(last_byte / 2, last_byte) / one.prime * one.prime;
    one.x = std::ldexp(static_cast<double>(2 * random.between(-one.byte, one.byte) + 1),
                       static_cast<int>(random.between(-500, 500)));
  }
  const Array<Division> divisions = upload("divisions", cases);
  Kokkos::parallel_for("divide", divisions.size(), Divide{divisions.data()});
  for (const Division& one : download(divisions)) {
    ASSERT_EQ(one.multiple.offset, exact_first_multiple(one.prime, one.byte).offset) << one.prime;
    ASSERT_DOUBLE_EQ(one.reciprocal, 1 / one.x);
    ASSERT_DOUBLE_EQ(one.root, std::sqrt(one.prime / std::abs(one.x)));
  }
}

}  // namespace
}  // namespace partita::test
