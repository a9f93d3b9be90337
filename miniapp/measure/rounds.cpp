#include "miniapp/measure/rounds.hpp"

#include <set>

#include "miniapp/backend/machine.hpp"
#include "miniapp/measure/contenders.hpp"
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

bool can_lead(const Variant& variant, KernelKind kernel) {
  const Result& result = variant.result;
  return variant.is_sampled() && result.is_strategy() && result.kernel == kernel && can_win(result);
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
  if (variant.choice.strategy != nullptr && variant.choice.strategy->essential) return true;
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

using Question = std::pair<const Result*, const Result*>;  // which of the two is faster

std::vector<Question> questions_of(const Comparison& comparison,
                                   const std::vector<const Result*>& timed, bool all_rivals) {
  const Contenders found(comparison, timed);
  std::vector<Question> questions{
      {found.library, found.usual}, {found.library, found.own}, {found.chain, found.fused}};
  for (const Result* other : {found.scheduled, found.hand_tuned})
    if (other != nullptr && found.library != nullptr && other->is_faster_than(*found.library))
      questions.emplace_back(other, found.library);
  if (!all_rivals && found.library != nullptr && found.usual != nullptr) return questions;
  for (const KernelKind kernel : {KernelKind::lambda, KernelKind::tuned}) {
    const auto competes = [&](const Result& one) {
      return one.is_strategy() && one.kernel == kernel;
    };
    const Result* winner =
        fastest(timed, [&](const Result& one) { return competes(one) && can_win(one); });
    for (const Result* leader : {winner, fastest(timed, competes)})
      for (const Result* other : timed)
        if (competes(*other)) questions.emplace_back(leader, other);
  }
  return questions;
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
    if (variant.is_sampled()) seconds += (last - done) * variant.pace.sample_length();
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

// A tied result goes on too, since the winner may change, and only whole rounds can be paired.
std::vector<Variant*> still_to_settle(const std::vector<Variant*>& sampled,
                                      const std::deque<Variant>& variants,
                                      const Comparison& comparison, bool all_rivals) {
  std::vector<const Result*> timed;
  for (const Variant& variant : variants)
    if (variant.strategy && variant.result.timed()) timed.push_back(&variant.result);
  const auto goes_on = [&](const Result* result) {
    return std::any_of(sampled.begin(), sampled.end(), [&](const Variant* variant) {
      return &variant->result == result && variant->is_sampled();
    });
  };
  std::set<const Result*> close;
  bool is_settled = true;
  for (const auto& [one, other] : questions_of(comparison, timed, all_rivals)) {
    if (one == other || !goes_on(one) || !goes_on(other)) continue;
    const bool is_open = inconclusive(one->samples, other->samples);
    if (is_open || about_as_fast(one->samples, other->samples)) close.insert({one, other});
    is_settled = is_settled && !is_open;
  }
  std::vector<Variant*> needed;
  for (Variant* variant : sampled)
    if (!is_settled && close.count(&variant->result) > 0) needed.push_back(variant);
  return needed;
}

}  // namespace partita
