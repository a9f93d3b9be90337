// Counts the primes of a range, which is shared among the partitions in proportion to their cells.
#include <fmt/format.h>

#include <numeric>

#include "miniapp/backend/machine.hpp"
#include "miniapp/backend/ranks.hpp"
#include "miniapp/support/output_file.hpp"
#include "miniapp/workloads/recipes.hpp"
#include "miniapp/workloads/sieve/oracle.hpp"

namespace partita {
namespace {

sieve::Interval range_of(const SieveOptions& options) {
  return {options.from, Wide{options.to} + 1};
}

class Sieve : public Workload {
 public:
  Sieve(const Layout& layout, const SieveOptions& options)
      : layout_(layout),
        intervals_(sieve::partition_intervals(layout, range_of(options))),
        oracle_(range_of(options), intervals_, !layout.stands_alone()),
        engine_(options.from, options.to, std::max(intervals_.size(), oracle_.interval_count())),
        list_(options.list) {
    program_ = engine_.counting_program(intervals_);
    for (const auto& [first, end] : intervals_) traits_.items += static_cast<double>(end - first);
    traits_.unit = "numbers";
    traits_.checks = oracle_.methods();
    if (engine_.has_windows())
      traits_.notes.emplace_back(
          "the pass for large primes is shared between partitions, and is the same under every "
          "strategy");
  }

  void poison() override {
    if (!right_) {
      right_ = oracle_.consult([&](const sieve::Intervals& pieces, int segment) {
        return engine_.count_once(pieces, segment);
      });
      traits_.partition_counts = counts_of_all_ranks();
      if (!right_->fault.empty()) traits_.partition_counts.clear();
    }
    engine_.poison();
  }

  Check check() override {
    std::vector<std::uint64_t> counts = engine_.counts();
    counts.resize(right_->counts.size());
    Check result{std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}), right_->fault,
                 std::nullopt};
    const auto [found, right] = std::mismatch(counts.begin(), counts.end(), right_->counts.begin());
    if (found != counts.end() && result.fault.empty())
      result.fault = fmt::format("partition {} has {} primes, not {}",
                                 layout_.number_in_whole(static_cast<int>(found - counts.begin())),
                                 *found, *right);
    return result;
  }

  void write_outputs() override {
    if (list_ && ranks::self() == 0)
      OutputFile(*list_).write([&](std::ostream& out) { engine_.write_primes(out); });
  }

 private:
  // Complete on rank 0, which reports them.
  std::vector<std::uint64_t> counts_of_all_ranks() const {
    if (ranks::count() == 1) return right_->counts;
    std::vector<std::vector<std::uint64_t>> for_each(ranks::count());
    for_each[0] = right_->counts;
    const auto from_each = ranks::trade(for_each);
    std::vector<std::size_t> taken(ranks::count());
    std::vector<std::uint64_t> counts;
    if (ranks::self() == 0)
      for (const int owner : layout_.share()->owners)
        counts.push_back(from_each[owner][taken[owner]++]);
    return counts;
  }

  const Layout& layout_;
  sieve::Intervals intervals_;
  sieve::Oracle oracle_;
  sieve::Engine engine_;
  std::optional<sieve::Oracle::Finding> right_;
  std::optional<std::string> list_;
};

Footprint sieve_footprint(const Layout& layout, const SieveOptions& options) {
  // The tables have an entry for each segment, and a few for each window.
  const double table_bytes_per_number = build().gpu ? 4e-5 : 2e-6;
  const double own_share =
      static_cast<double>(layout.cells()) / static_cast<double>(layout.whole().cells());
  return {sieve::engine_bytes(options.from, options.to), 0, 0,
          table_bytes_per_number * own_share * static_cast<double>(options.to - options.from) +
              400.0 * layout.size()};
}

}  // namespace

WorkloadRecipe sieve_recipe(const SieveOptions& options) {
  WorkloadRecipe recipe{
      [options](const Layout& layout) { return sieve_footprint(layout, options); },
      [options](const Layout& layout) { return std::make_unique<Sieve>(layout, options); }};
  if (options.list) recipe.outputs = {*options.list};
  return recipe;
}

}  // namespace partita
