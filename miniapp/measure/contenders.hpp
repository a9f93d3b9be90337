// The few results that a verdict is about.
#pragma once

#include "miniapp/measure/results.hpp"

namespace partita {

// Each is the fastest of its kind, or null if none was timed.
struct Contenders {
  Contenders(const Comparison& comparison, const std::vector<const Result*>& results);
  explicit Contenders(const Comparison& comparison) : Contenders(comparison, comparison.all()) {}

  // These run the lambda, if the workload has one.
  const Result* separate;
  const Result* usual;  // of the ways in which codes launch without the library
  const Result* own;    // the way of the code whose deck this is
  const Result* fused;

  // These are the workload's second kernel, fused.
  const Result* chain = nullptr;
  const Result* hand_tuned = nullptr;

  const Result* library;    // `fused`, or the chain if that is clearly faster
  const Result* scheduled;  // the library's kernel under `instances`, `graph` or `tasks`
};

// A user cannot link `tasks`, or a strategy that was added to the mini-app alone.
bool is_in_library(const Result& result);

// The ratio of the two times that a report prints.
double printed_gain(const Result& over, const Result& result);

}  // namespace partita
