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
  std::function<std::string(const Plan&)> shape;  // that is used, for people
  Reset reset;
  std::shared_ptr<Communicator> ranks = {};  // that make this call together
};

CompareResult compare_strategies(const std::string& label, const Plan& plan,
                                 const ComparedWork& work);

template <class Kernel>
constexpr bool gathers = false;
template <class... Links>
constexpr bool gathers<Chain<Links...>> = Chain<Links...>::gathers;

std::string shape_text(const ChosenShape& shape);

template <class Kernel>
std::string shape_text(const std::string& /*label*/, const Plan& plan, const Kernel& kernel) {
  return shape_text(chosen_shape(tables_of(plan), in_loop_order(kernel)));
}

template <class... Links>
std::string shape_text(const std::string& label, const Plan& plan, const Chain<Links...>& chain) {
  const PlanChainLaunch launch(label, plan, chain);
  return tables_of(plan).strategy.pattern == Pattern::fused
             ? launch.tables().description
             : shape_text(label, plan, launch.last_kernel());
}

}  // namespace detail

// Times `kernel` on the plan's boxes under every strategy that leaves the same values in its packs,
// and then puts those packs back. It runs many times. `reset` sets back what is in no pack, such as
// a bare View: it is called before each launch and at the end, and is not timed.
template <class Kernel>
CompareResult compare(const std::string& label, const Plan& plan, const Kernel& kernel,
                      const Reset& reset = {}) {
  detail::ComparedWork work{
      [&](const Plan& each) { partita::parallel_for(label, each, kernel); },
      [&](Graph& graph, const Plan& each) { graph.parallel_for(label, each, kernel); },
      [&](const Plan& each) { return detail::shape_text(label, each, kernel); }, reset};
  // A graph cannot hold a gather's messages.
  if (const auto& ranks = detail::mesh_of(plan).ranks;
      detail::gathers<Kernel> && ranks && ranks->size() > 1) {
    work.record = nullptr;
    work.ranks = ranks;
  }
  return detail::compare_strategies(label, plan, work);
}

// The same for a reduction or a whole step: `step` makes its launches on the plan that it is given.
// If the plan is a halo's, or the step uses one, all of that halo's ranks make this call.
inline CompareResult compare_step(const std::string& label, const Plan& plan,
                                  const std::function<void(const Plan&)>& step,
                                  const Reset& reset = {}) {
  return detail::compare_strategies(label, plan,
                                    {step, {}, {}, reset, detail::mesh_of(plan).ranks});
}

// For a step that sends messages of its own. All these ranks make this call.
inline CompareResult compare_step(const std::string& label, const Plan& plan,
                                  const Distribution& ranks,
                                  const std::function<void(const Plan&)>& step,
                                  const Reset& reset = {}) {
  return detail::compare_strategies(label, plan, {step, {}, {}, reset, ranks.communicator()});
}

}  // namespace partita
