// Phases whose tasks are the library's: of a lambda, a chain, a reduction or an exchange.
#pragma once

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/program/phase.hpp"
#include "partita/chain.hpp"
#include "partita/chain_tasks.hpp"
#include "partita/kernel_tasks.hpp"

namespace partita {

// Odd steps take the second, if there is one.
using TasksByParity = std::vector<std::shared_ptr<const Tasks>>;

class TasksPhase : public Phase {
 public:
  using Make = std::function<TasksByParity(const LaunchChoice&)>;  // with new tables

  // `numbers` are those of the library's tasks that this phase has, in ascending order.
  TasksPhase(KernelKind kernel, std::vector<int> numbers, Make make)
      : kernel_(kernel), numbers_(std::move(numbers)), make_(std::move(make)) {}

  KernelKind kernel() const override { return kernel_; }
  void require_tasks(int count) const override;
  std::unique_ptr<Launcher> prepare(const LaunchChoice& choice) const override;

 private:
  class TasksLauncher;

  // Whether tasks that are launched one at a time have no use for the tables of a whole phase.
  virtual bool has_tasks_without_tables() const { return false; }
  virtual UsedShape used_shape(const Tasks::Shape& chosen, const LaunchChoice& choice) const;

  KernelKind kernel_;
  std::vector<int> numbers_;
  Make make_;
};

// reset() is called after a step that failed halfway.
std::shared_ptr<Phase> single_task_phase(std::shared_ptr<const Tasks> task,
                                         std::function<void()> reset = {});

// make(plan) gives the tasks of a kernel over the plan's boxes, which are these.
std::shared_ptr<Phase> phase_on_plans(std::vector<Box> boxes,
                                      std::function<TasksByParity(const Plan&)> make);

// With a task for each box. For double buffering, give a kernel for even steps and one for odd.
template <class... Kernel>
std::shared_ptr<Phase> lambda_phase(const std::string& name, std::vector<Box> boxes,
                                    const Kernel&... by_parity) {
  return phase_on_plans(std::move(boxes), [=](const Plan& plan) {
    return TasksByParity{
        std::make_shared<KernelTasks<Kernel>>("partita::" + name, plan, by_parity)...};
  });
}

// make(plan, tile) gives the tasks of a chain, with the sides of its tile that the case fixes.
std::shared_ptr<Phase> phase_on_tiles(
    KernelKind kernel, const Plan& cells, int dimensions,
    std::function<TasksByParity(const Plan&, const TileShape&)> make);

// Likewise by parity. Earlier phases make the exchange of any gather.
template <class... Chain>
std::shared_ptr<Phase> chain_phase(const std::string& name, KernelKind kernel, const Plan& cells,
                                   int dimensions, const Chain&... by_parity) {
  return phase_on_tiles(kernel, cells, dimensions, [=](const Plan& plan, const TileShape& shape) {
    return TasksByParity{std::make_shared<ChainTasks<Chain>>(
        "partita::" + name, plan, by_parity.with_shape(shape), GatherExchange::made_before)...};
  });
}

}  // namespace partita
