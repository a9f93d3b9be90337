#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <primesieve.hpp>

#include "miniapp/backend/machine.hpp"
#include "miniapp/workloads/sieve/oracle.hpp"
#include "partitions/random.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

constexpr std::uint64_t two_to_32 = std::uint64_t{1} << 32;
constexpr std::uint64_t largest = ~std::uint64_t{0};
const std::string fused_team = "strategies: [fused]\npolicies: [team]\n";

Exit count(std::uint64_t from, std::uint64_t to, const std::string& rest = "",
           const std::string& options = "") {
  return run_yaml(
      fmt::format(
          "layout: {{parts: {{count: 23}}}}\nworkloads: {{sieve: {{from: {}, to: {}, {}}}}}\n",
          from, to, options) +
      rest + briefly);
}

void expect_primesieve(std::uint64_t from, std::uint64_t to, const std::string& rest,
                       const std::string& options = "") {
  SCOPED_TRACE(fmt::format("{} to {}", from, to));
  expect_answer(count(from, to, rest, options), "sieve",
                static_cast<double>(primesieve::count_primes(from, to)));
}

TEST(Sieve, KnownCounts) {
  const std::vector<std::array<std::uint64_t, 3>> known{{0, 1, 0},
                                                        {2, 2, 1},
                                                        {4, 4, 0},
                                                        {0, 49, 15},
                                                        {0, 961, 162},
                                                        {3, 72520, 7172},
                                                        {two_to_32 - 100, two_to_32 + 100, 10}};
  for (const auto& [from, to, primes] : known)
    expect_answer(count(from, to, every_variant), "sieve", static_cast<double>(primes));
  expect_answer(count(0, 1'000'000'000), "sieve", 50847534);
}

TEST(Sieve, EveryTinyRange) {
  for (std::uint64_t from = 0; from <= 8; ++from)
    for (const std::uint64_t to : {from, from + 1, from + 29, from + 240})
      expect_primesieve(from, to, fused_team);
}

TEST(Sieve, RandomRangesThatEndOnAwkwardNumbers) {
  Random random(7);
  const auto below = [&](std::int64_t most) {
    return static_cast<std::uint64_t>(random.between(0, most));
  };
  std::vector<std::uint64_t> ends{two_to_32, 30 << 15, 30 << 19,
                                  30 << 20};  // segments end at multiples of 30 x their bytes
  for (const std::uint64_t near : {162, 164, 1800, 65536, 2097140, 2097152, 40'000'000}) {
    const std::uint64_t prime = primesieve::nth_prime(1, near);
    ends.push_back(prime * prime);
  }
  for (const std::uint64_t end : ends) {
    for (const std::uint64_t edge : {end - 1, end, end + 1}) {
      expect_primesieve(edge - std::min(edge, below(40'000'000)), edge, fused_team);
      expect_primesieve(edge, edge + below(100'000), "strategies: [fused]\n");
    }
  }
}

TEST(Sieve, LargePrimesUnderEveryVariant) {
  expect_primesieve(30'000'000'000'000, 30'000'005'000'000, every_variant);
}

TEST(Sieve, SeveralWindows) {
  expect_primesieve(5'000'000'000'000, 5'002'200'000'000,
                    "strategies: [graph]\npolicies: [team]\n");
}

TEST(Sieve, TheLastNumbersBelowTwoToThe64) {
  expect_primesieve(largest - 3'000'000, largest, fused_team);
}

TEST(Sieve, GivenShapes) {
  const int team = build().gpu ? 96 : 1;
  const Exit exit = count(0, 10'000'000, fused_team,
                          fmt::format("shape: {{team: {}, league: 3, segment: 1088}}", team));
  expect_answer(exit, "sieve", 664579);
  EXPECT_EQ(nlohmann::json::parse(exit.json)["results"][0]["shape"],
            nlohmann::json({{"team", team}, {"vector", 1}, {"league", 3}, {"segment", 1088}}));
}

TEST(Sieve, AnImpossibleShapeIsSkippedByName) {
  for (const std::string shape : {"team: 2048", "segment: 8388608", "segment: 100"}) {
    const Exit exit = count(0, 1000, fused_team, "shape: {" + shape + "}");
    EXPECT_EQ(exit.status, 0);
    EXPECT_THAT(nlohmann::json::parse(exit.json)["skipped"][0]["reason"],
                testing::StartsWith("shape." + shape.substr(0, 4)));
  }
}

TEST(Sieve, PartitionsShareTheRangeByTheirCells) {
  const Exit exit = run_yaml(
      "layout: {parts: {sizes: [1, 1000, 8999]}}\nworkloads: {sieve: {from: 1, to: 1000}}\n" +
      fused_team + briefly);
  EXPECT_EQ(nlohmann::json::parse(exit.json)["workloads"][0]["partition_counts"],
            nlohmann::json({0, 25, 143}));
}

TEST(Sieve, ListsThePrimesInOrder) {
  const TemporaryFolder folder;
  for (const auto& [from, width] : {std::pair<std::uint64_t, std::uint64_t>{3, 130'000'000},
                                    {9'007'199'254'740'993, 100'000}}) {
    ASSERT_EQ(count(from, from + width, fused_team, "list: '" + folder.path("primes") + "'").status,
              0);
    std::vector<std::uint64_t> primes;
    primesieve::generate_primes(from, from + width, &primes);
    EXPECT_TRUE(folder.read("primes") == fmt::format("{}\n", fmt::join(primes, "\n"))) << from;
  }
}

// The fault loses a prime from each interval, but only with segments of one size.
TEST(Sieve, TheCrossCheckSeesAFaultThatComesWithASegmentSize) {
  const sieve::Interval range{0, 100'000};
  const sieve::Oracle oracle(range, {range}, true);
  const sieve::Engine engine(0, 99'999, oracle.interval_count());
  const auto consult = [&](bool faulty_at_default) {
    return oracle.consult([&](const sieve::Intervals& intervals, int segment) {
      std::vector<std::uint64_t> counts = engine.count_once(intervals, segment);
      if ((segment == sieve::default_segment()) == faulty_at_default)
        for (std::uint64_t& count : counts) count -= count > 0 ? 1 : 0;
      return counts;
    });
  };
  EXPECT_THAT(consult(true).counts, testing::ElementsAre(9592));  // so the results would differ
  EXPECT_THAT(consult(false).fault, testing::HasSubstr("the sieve finds"));
  EXPECT_THROW(engine.count_once({range}, 100), Unsupported);  // so the size reaches the launch
}

}  // namespace
}  // namespace partita::test
