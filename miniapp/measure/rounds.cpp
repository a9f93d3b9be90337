#include "miniapp/measure/rounds.hpp"

#include "miniapp/backend/machine.hpp"
#include "miniapp/measure/verdict.hpp"

namespace partita {
namespace {

// A result that stops early keeps the times of the first rounds, so it must be further behind than
// the machine's speed will drift.
constexpr double hopeless_factor = 2;
constexpr double out_of_reach_factor = 10;  // which no other policy makes up on a GPU
constexpr double surely_behind = 1.2;
constexpr int yardstick_rounds = 6;
constexpr double quick_round_seconds = 0.06;

double sample_length(const Variant& variant) {
  return variant.pace.seconds * (variant.pace.steps + (variant.pace.warm_step ? 1 : 0));
}

bool can_lead(const Variant& variant, KernelKind kernel) {
  const Result& result = variant.result;
  return variant.is_sampled() && result.is_strategy() && result.kernel == kernel &&
         can_win(result, !build().gpu);
}

bool has_far_better_policy(const Variant& variant, const std::deque<Variant>& variants) {
  return std::any_of(variants.begin(), variants.end(), [&](const Variant& other) {
    return other.is_sampled() && other.result.same_strategy_as(variant.result) &&
           hopeless_factor * other.pace.seconds < variant.pace.seconds;
  });
}

// The verdict quotes its gain over these, each at its best policy, so they need an interval as
// narrow as the winner's.
bool is_quoted(const Variant& variant, const std::deque<Variant>& variants) {
  const Result& result = variant.result;
  if (result.kind == Result::Kind::box_loop) return true;
  return build().gpu && result.pattern &&
         (result.pattern == Pattern::separate || is_usual_single_launch(*result.pattern)) &&
         !has_far_better_policy(variant, variants);
}

bool has_lost(const Result& result, const std::deque<Variant>& variants) {
  const Result* leader = nullptr;
  for (const Variant& other : variants)
    if (can_lead(other, result.kernel) &&
        (leader == nullptr || other.result.is_faster_than(*leader)))
      leader = &other.result;
  if (leader == nullptr) return false;
  const Interval behind = paired_speedup(result.samples, leader->samples);
  return behind.median > hopeless_factor && behind.low > surely_behind;
}

double fastest_step(const std::deque<Variant>& variants, KernelKind kernel) {
  double fastest = never_brief;
  for (const Variant& variant : variants)
    if (can_lead(variant, kernel)) fastest = std::min(fastest, variant.pace.seconds);
  return fastest;
}

}  // namespace

double hopeless_above(const std::deque<Variant>& variants, KernelKind kernel) {
  return hopeless_factor * fastest_step(variants, kernel);
}

bool suits(Policy policy, const std::deque<Variant>& variants, KernelKind kernel) {
  return std::none_of(variants.begin(), variants.end(), [&](const Variant& variant) {
    const Result& result = variant.result;
    return can_lead(variant, kernel) && result.pattern == Pattern::fused &&
           result.policy == policy && has_far_better_policy(variant, variants);
  });
}

bool is_out_of_reach(const VariantChoice& choice, const std::deque<Variant>& variants) {
  const double fastest = fastest_step(variants, choice.kernel);
  double own = never_brief;
  for (const Variant& variant : variants)
    if (variant.is_sampled() && variant.choice.strategy == choice.strategy &&
        variant.choice.kernel == choice.kernel)
      own = std::min(own, variant.pace.seconds);
  return !suits(choice.policy, variants, choice.kernel) ||
         (own != never_brief && own > out_of_reach_factor * fastest);
}

int rounds_wanted(const std::deque<Variant>& variants, const MeasureOptions& options,
                  bool one_level) {
  if (options.samples > 0) return options.samples;
  double round_seconds = 0;
  for (const Variant& variant : variants)
    if (!variant.pace.brief) round_seconds += variant.pace.seconds * variant.pace.steps;
  const bool takes_fewer =
      options.stops_early() && (one_level || round_seconds > quick_round_seconds);
  return std::min(automatic_rounds(round_seconds), takes_fewer ? 9 : 15);
}

double seconds_for_rounds(const std::deque<Variant>& variants, int done, int wanted) {
  double seconds = 0;
  for (const Variant& variant : variants) {
    const bool will_retire = variant.pace.brief && !is_quoted(variant, variants);
    const int last = will_retire ? std::min(wanted, std::max(fewest_rounds, done + 1)) : wanted;
    if (variant.is_sampled()) seconds += (last - done) * sample_length(variant);
  }
  return seconds;
}

void retire_settled(std::deque<Variant>& variants, int rounds_done) {
  if (rounds_done < fewest_rounds) return;
  for (Variant& variant : variants) {
    const Result& result = variant.result;
    if (!variant.is_sampled() || is_quoted(variant, variants)) continue;
    variant.retired =
        result.is_strategy() ? has_lost(result, variants) : rounds_done >= yardstick_rounds;
  }
}

}  // namespace partita
