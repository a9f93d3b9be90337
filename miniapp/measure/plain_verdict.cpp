#include "miniapp/measure/plain_verdict.hpp"

#include <fmt/format.h>

#include "miniapp/measure/contenders.hpp"
#include "miniapp/support/units.hpp"

namespace partita {
namespace {

bool beats(const Result* one, const Result* other) {
  return one != nullptr && other != nullptr && clearly_faster(one->samples, other->samples) &&
         printed_gain(*other, *one) > 1;
}

std::string times_as_fast(const Result& result, const Result& other) {
  return three_digits(printed_gain(other, result)) + " times as fast";
}

std::string way_of(const Result& usual) {
  return in_words({usual.pattern.value_or(Pattern::box_loop), usual.policy});
}

std::string library_beside_usual(const Contenders& found) {
  const Result& library = *found.library;
  const Result& usual = *found.usual;
  const std::string other = "the best usual way, which is " + way_of(usual);
  if (beats(&library, &usual))
    return fmt::format(
        "{} library is {} as {}.",
        &library == found.chain ? "By chaining the step's kernels into one, the" : "The",
        times_as_fast(library, usual), other);
  if (beats(&usual, &library)) return fmt::format("The library is slower than {}.", other);
  if (about_as_fast(library.samples, usual.samples))
    return fmt::format("The library is within 5% of {}.", other);
  return fmt::format(
      "{} to tell the library from {}.",
      library.samples.size() < 2 ? "One sample is too few" : "The times vary too much", other);
}

// For a case that leaves out the library, or all that it would be compared with.
std::string fastest_that_ran(const Comparison& comparison) {
  const Result* best = fastest(comparison.results, &Result::is_strategy);
  if (best == nullptr) return "Nothing was timed.";
  const Result* next =
      fastest(comparison.results, [&](const Result& other) { return other.label != best->label; });
  if (next == nullptr) return fmt::format("Only '{}' was timed.", best->label);
  if (beats(best, next))
    return fmt::format("'{}' is the fastest that ran, and is {} as '{}'{}.", best->label,
                       times_as_fast(*best, *next), next->label,
                       is_in_library(*best) ? "" : ", but the library does not offer it");
  return fmt::format("'{}' and '{}' are the fastest that ran, and {}.", best->label, next->label,
                     about_as_fast(best->samples, next->samples) ? "are within 5% of each other"
                                                                 : "cannot be told apart");
}

std::string remark_on(const Contenders& found, const Comparison& comparison) {
  const Result& library = *found.library;
  if (beats(found.scheduled, &library) &&
      (!is_in_library(*found.scheduled) || beats(found.scheduled, found.usual)))
    return fmt::format(" The strategy '{}' is faster {}.", found.scheduled->label,
                       is_in_library(*found.scheduled)
                           ? "still, and docs/tasks.md shows how to use it"
                           : "than the library, but only this program has it");
  if (comparison.own_pattern && found.own != found.usual && beats(&library, found.own))
    return fmt::format(" It is {} as {}'s way, which is {}.", times_as_fast(library, *found.own),
                       comparison.own_pattern->code, way_of(*found.own));
  if (beats(found.hand_tuned, &library))
    return fmt::format(" A kernel that is tuned by hand is {} as the plain one.",
                       times_as_fast(*found.hand_tuned, library));
  if (comparison.workload->recipe.chain == found.usual->kernel)
    return " Both run the library's chain of kernels, and differ only in how they launch it.";
  if (found.usual == found.separate && found.usual->kernel == KernelKind::tuned)
    return " The usual ways to launch all boxes at once cannot run this hand-tuned kernel.";
  return "";
}

}  // namespace

std::string in_words(PatternAndPolicy usual) {
  if (usual.pattern == Pattern::box_loop) return "one parallel loop over whole boxes";
  if (usual.pattern == Pattern::separate) return "a launch for each box";
  if (usual.pattern == Pattern::team_per_box) return "a team of threads for each box";
  if (usual.pattern == Pattern::team_per_row) return "a team of threads for each row";
  return usual.policy == Policy::range ? "one flat loop over the cells of all boxes"
                                       : "one MDRangePolicy over all boxes";
}

std::string plain_verdict(const Comparison& comparison) {
  const Contenders found(comparison);
  if (found.library == nullptr || found.usual == nullptr) return fastest_that_ran(comparison);
  return library_beside_usual(found) + remark_on(found, comparison);
}

std::string what_to_try_next(const std::vector<Comparison>& comparisons, const Layout& layout) {
  const auto in_any = [&](const auto& holds) {
    return std::any_of(comparisons.begin(), comparisons.end(), [&](const Comparison& comparison) {
      const Contenders found(comparison);
      return found.library != nullptr && found.usual != nullptr && holds(found);
    });
  };
  const auto gains = [](const Contenders& found) { return beats(found.library, found.usual); };
  if (in_any([&](const Contenders& found) { return found.library == found.chain && gains(found); }))
    return "Next, chain your own step's kernels, as docs/porting.md shows.";
  if (in_any(gains)) return "Next, see what your own kernel gains, as docs/own-kernel.md shows.";
  if (in_any([](const Contenders& found) { return found.library->samples.size() < 2; }))
    return "Next, take more samples, with --set measure.samples=auto.";
  if (!in_any([](const Contenders& found) { return found.chain != nullptr; }))
    return "Next, see what chaining a whole step's kernels gains, with --set workloads=euler.";
  constexpr std::int64_t small_box = std::int64_t{32} * 32 * 32;
  return layout.cells() < small_box * layout.size()
             ? "Next, try other sizes of box with partita advise, since small ones have many ghost "
               "cells."
             : "Next, time your own kernel, as docs/own-kernel.md shows.";
}

}  // namespace partita
