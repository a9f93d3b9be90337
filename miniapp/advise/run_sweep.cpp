#include <fmt/format.h>

#include <cmath>

#include "miniapp/advise/sweep.hpp"
#include "miniapp/measure/comparison.hpp"
#include "miniapp/measure/interruption.hpp"
#include "miniapp/support/units.hpp"
#include "partitions/generators.hpp"

namespace partita {
namespace {

// The time to set up, check and sample a mesh follows its data, ghost cells included.
double bytes_of(const Case& run) {
  return ranks::largest(run.workloads.front().recipe.footprint(run.layout).data);
}

// So little data needs no estimate.
constexpr double few_bytes = 1e8;

class SweepRun {
 public:
  SweepRun(Sweep& sweep, const Budget& budget, const Progress& progress)
      : sweep_(sweep), budget_(budget), progress_(progress) {}

  void run(const Memory& available) {
    std::vector<BlockSize*> sizes = those_that_fit(available);
    if (std::any_of(sizes.begin(), sizes.end(),
                    [](const BlockSize* size) { return bytes_of(*size->run) > few_bytes; }))
      estimate_from_a_small_grid(*sizes.front()->run);
    for (std::size_t n = 0; n < sizes.size(); ++n) {
      const double left = budget_.left();
      const double bytes = bytes_of(*sizes[n]->run);
      if (seconds_for_a_byte_ * bytes > left || (n > 0 && left <= 0)) {
        sizes[n]->skipped = too_long(seconds_for_a_byte_ * bytes);
        continue;
      }
      // The time is shared with those of the later sizes that may fit too.
      double all_bytes = bytes;
      for (std::size_t later = n + 1; later < sizes.size(); ++later)
        if (const double more = bytes_of(*sizes[later]->run);
            seconds_for_a_byte_ * (all_bytes + more) <= 2 * left)
          all_bytes += more;
      time(*sizes[n], budget_.share(bytes / all_bytes));
    }
  }

 private:
  // The present size first, and then those nearest to it.
  std::vector<BlockSize*> those_that_fit(const Memory& available) const {
    std::vector<BlockSize*> sizes;
    double centre = 32;
    for (BlockSize& size : sweep_.sizes) {
      if (size.is_present) centre = size.block;
      if (!size.run) continue;
      size.skipped = memory_shortfall(*size.run, size.run->workloads.front(), available);
      if (ranks::largest(size.skipped.size()) == 0)
        sizes.push_back(&size);
      else if (size.skipped.empty())
        size.skipped = "it does not fit in another rank's memory";
    }
    std::stable_sort(sizes.begin(), sizes.end(), [&](const BlockSize* a, const BlockSize* b) {
      return std::abs(std::log(a->block / centre)) < std::abs(std::log(b->block / centre));
    });
    return sizes;
  }

  // A large mesh is further from the caches, hence the margin.
  void estimate_from_a_small_grid(Case run) {
    constexpr double margin = 1.5;
    const int dimensions = run.layout.dimensions();
    const auto cube = [&](double cells) {
      Point sides{1, 1, 1};
      std::fill_n(sides.begin(), dimensions, std::llround(std::pow(cells, 1.0 / dimensions)));
      return sides;
    };
    run.layout = even_grid(cube(1 << 18), dimensions, cube(1 << 12), {run.source});
    const Comparison comparison = compare(run, Budget(0), "a small grid");
    seconds_for_a_byte_ = margin * comparison.least_seconds / bytes_of(run);
  }

  std::string too_long(double seconds) const {
    if (seconds == 0) return beyond_the_budget;
    return fmt::format("{}, as it needs about {}", beyond_the_budget, as_seconds(seconds));
  }

  Comparison compare(const Case& run, const Budget& budget, const std::string& what) const {
    Comparison comparison;
    comparison.workload = &run.workloads.front();
    compare_on(run, run.layout, comparison, budget,
               [&, end = budget_.left(), spent = Stopwatch()](const std::string& doing, auto) {
                 progress_(what + ", " + doing, end - spent.seconds());
               });
    return comparison;
  }

  void time(BlockSize& size, const Budget& budget) {
    const std::string block = "block " + size.name;
    size.skipped = "interrupted";
    const Comparison comparison = compare(*size.run, budget, block);
    size.skipped.clear();
    if (const double bytes = bytes_of(*size.run); bytes > few_bytes)
      seconds_for_a_byte_ = comparison.least_seconds / bytes;
    for (const std::string& note : comparison.traits.notes) add_once(sweep_.notes, note);
    for (const Result& result : comparison.results)
      if (result.wrong())
        sweep_.wrong.push_back(
            fmt::format("{}, {}: {}", block, result.name(), result.check->fault));
    for (const Skipped& skipped : comparison.skipped)
      if (skipped.failed)
        sweep_.failures.push_back(fmt::format("{}, {}: {}", block, skipped.name(), skipped.reason));
    for (const StrategyChoice& strategy : size.run->strategies)
      add_point(size, strategy, comparison);
    if (comparison.results.empty() && !comparison.skipped.empty())
      size.skipped = comparison.skipped.front().reason;
  }

  void add_point(const BlockSize& size, const StrategyChoice& strategy,
                 const Comparison& comparison) {
    const auto is_its = [&](const auto& result) { return result.label == strategy.label; };
    const Result* best = fastest(comparison.results, is_its);
    for (Series& series : sweep_.series)
      if (series.strategy == strategy.name && best != nullptr)
        series.points.push_back({&size, pack_of(strategy), name_of(best->policy), best->samples});
    const auto skipped = std::find_if(comparison.skipped.begin(), comparison.skipped.end(), is_its);
    if (best == nullptr && skipped != comparison.skipped.end() && !comparison.results.empty())
      add_once(sweep_.notes,
               fmt::format("some of {}'s points are missing: {}", strategy.name, skipped->reason));
  }

  Sweep& sweep_;
  const Budget& budget_;
  const Progress& progress_;
  double seconds_for_a_byte_ = 0;
};

}  // namespace

void run_sweep(Sweep& sweep, const Memory& available, const Budget& budget,
               const Progress& progress) {
  try {
    SweepRun(sweep, budget, progress).run(available);
  } catch (const Interrupted& interruption) {
    sweep.interrupted_by = interruption.signal;
    sweep.notes.emplace_back("PARTIAL: the sweep was interrupted");
  }
  for (Series& series : sweep.series)
    std::sort(series.points.begin(), series.points.end(), [](const auto& a, const auto& b) {
      return std::pair(a.size, a.pack) < std::pair(b.size, b.pack);
    });
}

}  // namespace partita
