#include "miniapp/workloads/sieve/oracle.hpp"

#include <fmt/format.h>

#include <numeric>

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

std::optional<std::uint64_t> known_count(const Boundaries& range) {
  for (const KnownCount& known : known_counts)
    if (range.front() == known.from && range.back() - 1 - range.front() == known.width)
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

Oracle::Oracle(const Boundaries& partitions) : partitions_(partitions), cuts_(partitions) {
  for (std::size_t p = 0; p + 1 < partitions.size(); ++p)
    cuts_.push_back(partitions[p] + (partitions[p + 1] - partitions[p]) * 5 / 13);
  const Wide width = std::min<Wide>(window_width, partitions.back() - partitions.front());
  const Wide slack = partitions.back() - partitions.front() - width;
  for (int window = 0; window < sampled_windows; ++window) {
    const Wide first = partitions.front() + slack * window / (sampled_windows - 1);
    windows_.emplace_back(first, first + width);
    cuts_.insert(cuts_.end(), {first, first + width});
  }
  std::sort(cuts_.begin(), cuts_.end());
}

std::vector<std::string> Oracle::methods() const {
  std::vector<std::string> methods{
      "each partition's count against a second cut of the range",
      fmt::format("{} windows of that cut against a deterministic primality test",
                  sampled_windows)};
  if (known_count(partitions_)) methods.emplace_back("the total against its known value");
  return methods;
}

Oracle::Finding Oracle::consult(const Engine& engine) const {
  std::vector<std::uint64_t> before = engine.count_once(cuts_);
  before.insert(before.begin(), 0);
  std::partial_sum(before.begin(), before.end(), before.begin());
  const auto primes_in = [&](Wide first, Wide end) {
    const auto below = [&](Wide cut) {
      return before[std::lower_bound(cuts_.begin(), cuts_.end(), cut) - cuts_.begin()];
    };
    return below(end) - below(first);
  };

  Finding finding;
  for (std::size_t p = 0; p + 1 < partitions_.size(); ++p)
    finding.counts.push_back(primes_in(partitions_[p], partitions_[p + 1]));
  const auto compare = [&](Wide first, Wide end, std::uint64_t right) {
    if (primes_in(first, end) != right)
      finding.fault = fmt::format("the sieve finds {} primes from {} to {}, where there are {}",
                                  primes_in(first, end), first, end - 1, right);
  };
  for (const auto& [first, end] : windows_) {
    std::uint64_t tested = 0;
    for (Wide number = first; number < end; ++number)
      tested += is_prime(static_cast<std::uint64_t>(number)) ? 1 : 0;
    compare(first, end, tested);
  }
  if (const auto known = known_count(partitions_))
    compare(partitions_.front(), partitions_.back(), *known);
  return finding;
}

}  // namespace partita::sieve
