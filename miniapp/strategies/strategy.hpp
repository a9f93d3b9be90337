// A strategy launches the tasks of a graph, in any way that respects its edges.
#pragma once

#include <functional>
#include <optional>

#include "miniapp/program/launchers.hpp"
#include "partitions/layout.hpp"

namespace partita {

constexpr int most_instances = 1024;

// What each task is expected to take with the whole device to itself.
struct CostModel {
  double launch_seconds = 0;
  std::vector<double> work_seconds;
};

// Everything here outlives the strategy.
struct Job {
  const Layout& layout;
  const TaskGraph& graph;
  const NeighbourGraph& neighbours;
  Launchers& launchers;
  int instances;    // the case's default
  CostModel costs;  // empty unless the recipe asks for it
};

// How well the graph was dealt to instances.
struct Balance {
  double imbalance;
  double cut_bytes;
  double critical_path_seconds;
  double predicted_seconds;
  std::vector<int> assignment;  // each partition's instance
};

struct Description {
  std::int64_t launches = 0;  // in one step
  Facts facts = {};
  std::vector<std::string> notes = {};
  std::optional<Balance> balance = {};
  int instances = 0;  // that really ran, if the strategy has several
};

class Strategy {
 public:
  virtual ~Strategy() = default;

  // Finishes any set-up that the backend does only at the first launch. It may spoil the data.
  virtual void prime() {}

  // These bracket calls of run() that add up to `steps`. The first begin() counts as set-up.
  virtual void begin(int /*steps*/) {}
  virtual void end() {}

  // Submits steps [first, last), and need not wait for them. The caller fences before and after.
  virtual void run(int first, int last) = 0;

  virtual Description describe() const = 0;
  virtual bool touches_data() const { return true; }
};

using StrategyFactory =
    std::function<std::unique_ptr<Strategy>(const Job&)>;  // may throw Unsupported

enum class Costs { unused, modelled, measured };

// A strategy with its options read.
struct StrategyRecipe {
  Tables tables;
  // Pilot samples choose one. Any but the first may drop out by throwing Unsupported on all ranks.
  std::vector<StrategyFactory> candidates;
  std::optional<Pattern> pattern = {};  // the library's strategy that it times, if there is one
  Costs costs = Costs::unused;
  bool traces_threads = false;  // with a span for each run of chunks, instead of for each launch
};

// A factory for Type(job, options...).
template <class Type, class... Arguments>
StrategyFactory factory(Arguments... options) {
  return [options...](const Job& job) { return std::make_unique<Type>(job, options...); };
}

}  // namespace partita
