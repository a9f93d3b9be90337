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
double bytes_of(const Case& the_case) {
  return ranks::largest(the_case.workloads.front().recipe.footprint(the_case.layout).data);
}

// So little data needs no estimate.
constexpr double few_bytes = 1e8;

class SweepRun {
 public:
  SweepRun(Sweep& sweep, const Budget& budget, const Progress& progress)
      : sweep_(sweep), budget_(budget), progress_(progress) {}

  void run(const Memory& available) {
    if (std::any_of(sweep_.sizes.begin(), sweep_.sizes.end(), [](const BlockSize& size) {
          return size.the_case && bytes_of(*size.the_case) > few_bytes;
        }))
      estimate_from_a_small_grid(present_run());
    take_a_share_if_too_large(available);
    const std::vector<BlockSize*> sizes = those_that_fit(available);
    for (std::size_t n = 0; n < sizes.size(); ++n) {
      const double left = budget_.left();
      const double bytes = bytes_of(*sizes[n]->the_case);
      if (!sizes[n]->is_present && (seconds_for_a_byte_ * bytes > left || left <= 0)) {
        sizes[n]->skipped = too_long(seconds_for_a_byte_ * bytes);
        continue;
      }
      // The time is shared with those of the later sizes that may fit too.
      double all_bytes = bytes;
      for (std::size_t later = n + 1; later < sizes.size(); ++later)
        if (const double more = bytes_of(*sizes[later]->the_case);
            seconds_for_a_byte_ * (all_bytes + more) <= 2 * left)
          all_bytes += more;
      time(*sizes[n], budget_.share(bytes / all_bytes));
    }
  }

 private:
  const Case& present_run() const {
    const auto is_present = std::mem_fn(&BlockSize::is_present);
    return std::find_if(sweep_.sizes.begin(), sweep_.sizes.end(), is_present)->the_case.value();
  }

  // Times only the busiest rank's share if three block sizes would not fit in the budget, or one in
  // memory. A share keeps at least a few boxes and some data, or it would not stand for the whole.
  void take_a_share_if_too_large(const Memory& available) {
    constexpr double sizes_wanted = 3;
    constexpr int fewest_boxes = 8;
    if (!sweep_.on_a_share) return;
    const Case& the_case = present_run();
    const double bytes = bytes_of(the_case);
    const Shortfall memory =
        shortfall_of(memory_needed(the_case, the_case.workloads.front()), available);
    const double parts =
        std::max(sizes_wanted * seconds_for_a_byte_ * bytes / std::max(budget_.left(), 0.1),
                 memory.needed > memory.available ? 2 * memory.needed / memory.available : 0);
    int ranks = 1;
    while (ranks < parts && 2 * ranks * fewest_boxes <= the_case.layout.size() &&
           bytes / ranks > few_bytes / 2)
      ranks *= 2;
    if (ranks == 1) return;
    try {
      sweep_ = Sweep(sweep_.on_a_share(ranks));
    } catch (const InputError& /*the workload needs the whole mesh*/) {
      return;
    }
    sweep_.notes.push_back(fmt::format(
        "the whole mesh is too large for the budget or the memory, so these times are for the "
        "busiest of {} ranks",
        ranks));
    for (BlockSize& size : sweep_.sizes) {
      if (!size.the_case || size.the_case->layout.whole().size() >= ranks) continue;
      size.skipped = fmt::format("it gives fewer boxes than the {} ranks", ranks);
      size.the_case.reset();
    }
  }

  // The present size first, and then those nearest to it.
  std::vector<BlockSize*> those_that_fit(const Memory& available) const {
    std::vector<BlockSize*> sizes;
    double centre = 32;
    for (BlockSize& size : sweep_.sizes) {
      if (size.is_present) centre = size.block;
      if (!size.the_case) continue;
      size.skipped = memory_shortfall(*size.the_case, size.the_case->workloads.front(), available);
      if (ranks::largest(size.skipped.size()) == 0)
        sizes.push_back(&size);
      else if (size.skipped.empty())
        size.skipped = "it does not fit in another rank's memory";
    }
    std::stable_sort(sizes.begin(), sizes.end(), [&](const BlockSize* a, const BlockSize* b) {
      return std::pair(!a->is_present, std::abs(std::log(a->block / centre))) <
             std::pair(!b->is_present, std::abs(std::log(b->block / centre)));
    });
    return sizes;
  }

  // A large mesh is further from the caches, hence the margin.
  void estimate_from_a_small_grid(Case the_case) {
    constexpr double margin = 1.5;
    const int dimensions = the_case.layout.dimensions();
    const auto cube = [&](double cells) {
      Point sides{1, 1, 1};
      std::fill_n(sides.begin(), dimensions, std::llround(std::pow(cells, 1.0 / dimensions)));
      return sides;
    };
    the_case.layout = even_grid(cube(1 << 18), dimensions, cube(1 << 12), {the_case.source});
    const Comparison comparison = compare(the_case, Budget(0), "a small grid");
    seconds_for_a_byte_ = margin * comparison.least_seconds / bytes_of(the_case);
  }

  std::string too_long(double seconds) const {
    if (seconds == 0) return beyond_the_budget;
    return fmt::format("{}, as it needs about {}", beyond_the_budget, as_seconds(seconds));
  }

  Comparison compare(const Case& the_case, const Budget& budget, const std::string& what) const {
    Comparison comparison;
    comparison.workload = &the_case.workloads.front();
    compare_on(the_case, the_case.layout, comparison, budget,
               [&, end = budget_.left(), spent = Stopwatch()](const std::string& doing, auto) {
                 progress_(what + ", " + doing, end - spent.seconds());
               });
    return comparison;
  }

  void time(BlockSize& size, const Budget& budget) {
    const std::string block = "block " + size.name;
    size.skipped = "interrupted";
    const Comparison comparison = compare(*size.the_case, budget, block);
    size.skipped.clear();
    if (const double bytes = bytes_of(*size.the_case); bytes > few_bytes)
      seconds_for_a_byte_ = comparison.least_seconds / bytes;
    for (const std::string& note : comparison.traits.notes) add_once(sweep_.notes, note);
    for (const Result& result : comparison.results)
      if (result.wrong())
        sweep_.wrong.push_back(
            fmt::format("{}, {}: {}", block, result.name(), result.check->fault));
    for (const Skipped& skipped : comparison.skipped)
      if (skipped.failed)
        sweep_.failures.push_back(fmt::format("{}, {}: {}", block, skipped.name(), skipped.reason));
    for (const StrategyChoice& strategy : size.the_case->strategies)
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
        series.points.push_back({&size, strategy.pack, best->policy, best->samples,
                                 best->kernel == sweep_.workload().recipe.chain &&
                                     sweep_.workload().recipe.kernels.size() > 1});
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
      return std::tuple(a.size, a.is_chain, a.pack) < std::tuple(b.size, b.is_chain, b.pack);
    });
}

}  // namespace partita
