// Which results are sampled in which rounds.
#pragma once

#include <deque>

#include "miniapp/measure/variants.hpp"

namespace partita {

// Every result that is timed gets this many samples, whatever the budget.
constexpr int fewest_rounds = 3;

// The step time beyond which a result of this kernel is too far behind to matter to the verdict.
double hopeless_above(const std::deque<Variant>& variants, KernelKind kernel);

// False if `fused` has taken over twice as long under this policy as under another.
bool suits(Policy policy, const std::deque<Variant>& variants, KernelKind kernel);

// Whether its policy does not suit the kernel, or its strategy is far behind under another policy.
bool is_out_of_reach(const VariantChoice& choice, const std::deque<Variant>& variants);

// The rounds that the closest rivals should have, and an estimate of what the rest of them take.
int rounds_wanted(const std::deque<Variant>& variants, const MeasureOptions& options,
                  bool one_level);
double seconds_for_rounds(const std::deque<Variant>& variants, int done, int wanted);

// Retires the variants that more samples would tell nothing about. Their results must be concluded.
void retire_settled(std::deque<Variant>& variants, int rounds_done);

// Those of `sampled` that need a further round, or none if all is settled. The questions are those
// that the verdict's sentences answer, and with `all_rivals` also who is tied with each winner.
std::vector<Variant*> still_to_settle(const std::vector<Variant*>& sampled,
                                      const std::deque<Variant>& variants,
                                      const Comparison& comparison, bool all_rivals);

}  // namespace partita
