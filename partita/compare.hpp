#pragma once

#include <functional>

#include "partita/compare_result.hpp"
#include "partita/graph.hpp"
#include "partita/parallel_for.hpp"

namespace partita {

using Reset = std::function<void()>;

namespace detail {

// What is compared. Only `launch` is required.
struct ComparedWork {
  std::function<void(const Plan&)> launch;
  std::function<void(Graph&, const Plan&)> record;
  std::function<ChosenShape(const Plan&)> shape;
  Reset reset;
};

CompareResult compare_strategies(const std::string& label, const Plan& plan,
                                 const ComparedWork& work);

}  // namespace detail

// Times `kernel` on the plan's boxes under every strategy. It runs many times; if its data must be
// set back before each launch, `reset` does that, and is not timed.
template <class Kernel>
CompareResult compare(const std::string& label, const Plan& plan, const Kernel& kernel,
                      const Reset& reset = {}) {
  return detail::compare_strategies(
      label, plan,
      {[&](const Plan& each) { partita::parallel_for(label, each, kernel); },
       [&](Graph& graph, const Plan& each) { graph.parallel_for(label, each, kernel); },
       [&](const Plan& each) { return detail::chosen_shape(detail::tables_of(each), kernel); },
       reset});
}

// The same for a reduction or a whole step: `step` makes its launches on the plan that it is given.
inline CompareResult compare_step(const std::string& label, const Plan& plan,
                                  const std::function<void(const Plan&)>& step,
                                  const Reset& reset = {}) {
  return detail::compare_strategies(label, plan, {step, {}, {}, reset});
}

}  // namespace partita
