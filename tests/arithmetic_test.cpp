// Kernels divide by multiplying, which is exact only within a stated range.
#include <gtest/gtest.h>

#include "miniapp/launch/divisor.hpp"
#include "miniapp/workloads/sieve/wheel.hpp"
#include "partitions/random.hpp"

namespace partita::test {
namespace {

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

}  // namespace
}  // namespace partita::test
