#include "miniapp/workloads/sieve/oracle.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "miniapp/backend/host_loops.hpp"
#include "miniapp/backend/ranks.hpp"

namespace partita::sieve {
namespace {

constexpr int sampled_windows = 32;
constexpr int window_width = 1024;

struct KnownCount {
  std::uint64_t from;
  std::uint64_t width;  // to - from
  std::uint64_t primes;
};

constexpr std::uint64_t e9 = 1'000'000'000;
constexpr std::array<KnownCount, 13> known_counts{{
    {0, e9, 50847534},
    {0, 10 * e9, 455052511},
    {0, 100 * e9, 4118054813},
    {0, 1'000 * e9, 37607912018},
    {1'000 * e9, 100 * e9, 3612791400},
    {10'000 * e9, 100 * e9, 3340141707},
    {100'000 * e9, 100 * e9, 3102063927},
    {1'000'000 * e9, 100 * e9, 2895317534},
    {10'000'000 * e9, 100 * e9, 2714336584},
    {100'000'000 * e9, 100 * e9, 2554712095},
    {e9 * e9, 100 * e9, 2412731214},
    {e9 * e9, 10 * e9, 241272176},
    {~std::uint64_t{0} - e9, e9, 22537866},
}};

std::optional<std::uint64_t> known_count(const Interval& range) {
  for (const KnownCount& known : known_counts)
    if (range.first == known.from && range.end - 1 - range.first == known.width)
      return known.primes;
  return std::nullopt;
}

// Miller-Rabin. The first twelve primes as bases decide every 64-bit number.
bool is_prime(std::uint64_t number) {
  constexpr std::array<std::uint64_t, 12> bases{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
  if (number < 2) return false;
  for (const std::uint64_t base : bases)
    if (number % base == 0) return number == base;

  const auto times = [number](std::uint64_t a, std::uint64_t b) {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b % number);
  };
  const int twos = __builtin_ctzll(number - 1);
  return std::all_of(bases.begin(), bases.end(), [&](std::uint64_t base) {
    std::uint64_t power = 1;
    for (std::uint64_t exponent = (number - 1) >> twos; exponent > 0;
         exponent /= 2, base = times(base, base))
      if (exponent % 2 == 1) power = times(power, base);
    if (power == 1) return true;
    for (int squarings = 0; squarings < twos; ++squarings, power = times(power, power))
      if (power == number - 1) return true;
    return false;
  });
}

}  // namespace

Oracle::Oracle(const Interval& range, const Intervals& partitions, bool complete)
    : range_(range),
      partitions_(partitions),
      known_total_(complete ? known_count(range) : std::nullopt) {
  std::map<Wide, int> opened;  // at each cut, the intervals that start there less those that end
  const auto cover = [&](Wide first, Wide end) {
    ++opened[first];
    --opened[end];
  };
  for (const auto& [first, end] : partitions) {
    const Wide split = first + (end - first) * 5 / 13;
    cover(first, split);
    cover(split, end);
  }
  const Wide width = std::min<Wide>(window_width, range.end - range.first);
  const Wide slack = range.end - range.first - width;
  for (int window = 0; window < sampled_windows; ++window) {
    const Wide first = range.first + slack * window / (sampled_windows - 1);
    windows_.push_back({first, first + width});
    cover(first, first + width);
  }
  int open = 0;
  Wide last_cut = 0;
  for (const auto& [cut, change] : opened) {
    if (open > 0) pieces_.push_back({last_cut, cut});
    open += change;
    last_cut = cut;
  }
}

std::vector<std::string> Oracle::methods() const {
  std::vector<std::string> methods{
      "each partition's count against a second cut of the range",
      fmt::format("{} windows of that cut against a deterministic primality test",
                  sampled_windows)};
  if (known_total_) methods.emplace_back("the total against its known value");
  return methods;
}

Oracle::Finding Oracle::consult(const Counter& count) const {
  std::vector<std::uint64_t> before = count(pieces_, default_segment() / 8 * 7);
  before.insert(before.begin(), 0);
  std::partial_sum(before.begin(), before.end(), before.begin());
  const auto primes_in = [&](Wide first, Wide end) {
    const auto below = [&](Wide cut) {
      const auto is_below = [&](const Interval& piece) { return piece.first < cut; };
      return before[std::partition_point(pieces_.begin(), pieces_.end(), is_below) -
                    pieces_.begin()];
    };
    return below(end) - below(first);
  };

  Finding finding;
  for (const auto& [first, end] : partitions_) finding.counts.push_back(primes_in(first, end));
  const auto compare = [&](const Interval& numbers, std::uint64_t found, std::uint64_t right) {
    if (found != right)
      finding.fault = fmt::format("the sieve finds {} primes from {} to {}, where there are {}",
                                  found, numbers.first, numbers.end - 1, right);
  };
  std::vector<std::uint64_t> tested(sampled_windows);
  on_all_cores("partita::primality test", sampled_windows, [&](int n) {
    for (Wide number = windows_[n].first; number < windows_[n].end; ++number)
      tested[n] += is_prime(static_cast<std::uint64_t>(number)) ? 1 : 0;
  });
  for (int n = 0; n < sampled_windows; ++n)
    compare(windows_[n], primes_in(windows_[n].first, windows_[n].end), tested[n]);
  if (known_total_)
    compare(
        range_,
        ranks::sum(std::accumulate(finding.counts.begin(), finding.counts.end(), std::uint64_t{0})),
        *known_total_);
  return finding;
}

}  // namespace partita::sieve
