// The built-in strategies and their options. Where an option is a list, pilot samples choose.
#pragma once

#include "miniapp/strategies/strategy.hpp"
#include "partita/schedulers.hpp"
#include "partitions/assignment.hpp"

namespace partita {

struct SeparateOptions {
  bool fence_each = false;
};

struct InstancesOptions {
  using Feed = InstanceScheduler::Feed;

  int count = 0;  // 0 for the case's default
  std::string partitioner;
  Costs costs = Costs::modelled;
  std::vector<Join> joins;
  std::vector<Feed> feeds;
};

struct GraphOptions {
  int most_nodes = 0;  // in one graph; 0 for automatic
  std::vector<int> widths;
};

struct TasksOptions {
  enum class Pool { stealing, workgraph };

  std::vector<Pool> pools;
};

struct FusedOptions {
  enum class Order { tasks, space };
  static constexpr int whole_phase = limits::partitions;

  int batch = whole_phase;
  std::vector<Order> orders{Order::tasks};
};

// How cases and reports spell them, in the order of the enumerations.
inline constexpr std::array join_names{"phase", "step", "edges"};
inline constexpr std::array feed_names{"one", "threads"};
inline constexpr std::array pool_names{"stealing", "workgraph"};
inline constexpr std::array order_names{"tasks", "space"};

StrategyRecipe separate_recipe(const SeparateOptions& options);
StrategyRecipe instances_recipe(const InstancesOptions& options);
StrategyRecipe graph_recipe(const GraphOptions& options);
StrategyRecipe tasks_recipe(const TasksOptions& options);
StrategyRecipe fused_recipe(const FusedOptions& options);

// One launch for each phase or batch, as `fused` has, in which a lambda takes another of the
// library's patterns.
StrategyRecipe pattern_recipe(Pattern pattern, int batch = FusedOptions::whole_phase);

// What AMR codes do on a CPU: for each phase, one parallel loop in which a thread takes whole
// boxes. Host reports show it as a reference.
StrategyRecipe box_loop_recipe(bool is_plain_lambda);

// Throws a strategy's tables and set-up away every `period` steps, as a regrid would, and builds
// them again inside the timed region. The job's launchers must not be shared.
StrategyFactory rebuilding(StrategyFactory inner, Tables tables, int period);

}  // namespace partita
