#include "partita/compare/statistics.hpp"

#include <gmock/gmock.h>

#include "partitions/random.hpp"

namespace partita::detail {
namespace {

std::vector<double> noisy(double centre, Random& random, int count = 9) {
  std::vector<double> samples(count);
  for (double& sample : samples)
    sample = centre * (1 + static_cast<double>(random.between(-1000, 1000)) / 1e4);
  return samples;
}

TEST(Statistics, TheIntervalIsTheRightPairOfOrderStatistics) {
  const auto bounds = [](int count) {
    std::vector<double> values;
    for (int value = count; value > 0; --value) values.push_back(value);
    const Interval interval = median_interval(values);
    return std::array{interval.low, interval.median, interval.high};
  };
  EXPECT_THAT(bounds(1), testing::ElementsAre(1, 1, 1));
  EXPECT_THAT(bounds(6), testing::ElementsAre(1, 3.5, 6));
  EXPECT_THAT(bounds(9), testing::ElementsAre(2, 5, 8));
  EXPECT_THAT(bounds(15), testing::ElementsAre(4, 8, 12));
  EXPECT_THAT(bounds(100), testing::ElementsAre(40, 50.5, 61));
}

TEST(Statistics, TheIntervalCoversTheTrueMedian) {
  Random random(1);
  for (const int count : {2, 3, 5, 6, 9, 15}) {
    int covered = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      const Interval interval = median_interval(noisy(1, random, count));
      covered += interval.low <= 1 && 1 <= interval.high ? 1 : 0;
    }
    EXPECT_GT(covered, 0.91 * 2000) << count << " samples";
  }
}

TEST(Statistics, AStrategyAgainstItselfIsATie) {
  Random random(2);
  int wins = 0;
  for (int trial = 0; trial < 1000; ++trial)
    wins += clearly_faster(noisy(1, random), noisy(1, random)) ? 1 : 0;
  EXPECT_LT(wins, 15);
}

TEST(Statistics, AWinNeedsAMedianBeyondFivePercentAndAnIntervalBeyondTwo) {
  EXPECT_FALSE(clearly_faster(std::vector(9, 1.0), std::vector(9, 1.049)));
  EXPECT_TRUE(clearly_faster(std::vector(9, 1.0), std::vector(9, 1.051)));
  EXPECT_FALSE(is_clear_gain({1.2, 1.019, 1.3}));
  EXPECT_TRUE(is_clear_gain({1.2, 1.021, 1.3}));
  EXPECT_FALSE(clearly_faster({1}, {100}));
}

TEST(Statistics, PairingCancelsDrift) {
  EXPECT_TRUE(clearly_faster({1, 2, 3, 4, 5, 6}, {1.1, 2.2, 3.3, 4.4, 5.5, 6.6}));
}

}  // namespace
}  // namespace partita::detail
