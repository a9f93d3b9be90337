#include "miniapp/measure/phase_bounds.hpp"

namespace partita {

const char* PhaseBound::when_separate() const {
  return launch_seconds > std::max(memory_seconds, arithmetic_seconds) ? "launches" : when_fused();
}

const char* PhaseBound::when_fused() const {
  return arithmetic_seconds > memory_seconds ? "arithmetic" : "memory";
}

std::vector<PhaseBound> phase_bounds(const Comparison& comparison) {
  const Result* empty = comparison.empty_launch();
  const Result* arithmetic = fastest(
      comparison.references, [](const Result& result) { return result.yardstick_flops > 0; });
  if (empty == nullptr || arithmetic == nullptr || comparison.limit_bandwidth == 0) return {};
  std::vector<PhaseBound> bounds;
  for (const PhaseDemand& demand : comparison.traits.demands) {
    bounds.push_back({demand, demand.launches * empty->seconds().median,
                      demand.bytes / comparison.limit_bandwidth,
                      demand.flops / arithmetic->yardstick_flops * arithmetic->seconds().median});
  }
  return bounds;
}

}  // namespace partita
