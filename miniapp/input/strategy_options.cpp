// Reads each built-in strategy's options.
#include "miniapp/backend/machine.hpp"
#include "miniapp/input/catalogue.hpp"
#include "miniapp/input/selection.hpp"
#include "miniapp/strategies/recipes.hpp"

namespace partita {
namespace {

// The given choice, or else all of `candidates`, among which pilot samples will choose.
template <class Enum, std::size_t Count>
std::vector<Enum> choice_or_best(Options& options, const std::string& key,
                                 const std::array<const char*, Count>& names,
                                 const std::vector<Enum>& candidates) {
  Names allowed{"best"};
  allowed.insert(allowed.end(), names.begin(), names.end());
  const int chosen = options.position(key, allowed);
  return chosen == 0 ? candidates : std::vector{static_cast<Enum>(chosen - 1)};
}

StrategyRecipe read_separate(Options& given) {
  return separate_recipe({given.choice("fence", {"none", "launch"}) == "launch"});
}

StrategyRecipe read_instances(Options& given) {
  using Feed = InstancesOptions::Feed;
  InstancesOptions options;
  if (const auto count = given.find("count"))
    options.count = static_cast<int>(count->whole(1, most_instances));
  options.partitioner = read_partitioner(given, "knapsack");
  if (given.choice("cost", {"modelled", "measured"}) == "measured") options.costs = Costs::measured;
  options.joins = choice_or_best<Join>(given, "join", join_names, {Join::phase, Join::edges});
  options.feeds = choice_or_best<Feed>(
      given, "feed", feed_names,
      build().gpu ? std::vector{Feed::one, Feed::threads} : std::vector{Feed::threads});
  return instances_recipe(options);
}

// Short kernels like few branches, and long ones many. On an H100, 64 and 128 give erratic times.
std::vector<int> read_widths(Options& given) {
  const Setting width = given.get("width", Node::of(std::string("best")));
  if (const auto branches = width.count_unless({"best", "all"}, most_instances)) return {*branches};
  if (width.is("best") && GraphScheduler::is_native()) return {32, 256};
  return {limits::partitions};
}

StrategyRecipe read_graph(Options& given) {
  const int most_nodes = given.count_unless("nodes", "auto", 1 << 30).value_or(0);
  return graph_recipe({most_nodes, read_widths(given)});
}

StrategyRecipe read_tasks(Options& given) {
  using Pool = TasksOptions::Pool;
  return tasks_recipe(
      {choice_or_best<Pool>(given, "pool", pool_names, {Pool::stealing, Pool::workgraph})});
}

int read_batch(Options& given) {
  return given.count_unless("batch", "all", limits::partitions).value_or(FusedOptions::whole_phase);
}

StrategyRecipe read_fused(Options& given) {
  using Order = FusedOptions::Order;
  FusedOptions options;
  options.batch = read_batch(given);
  const bool whole_phase = options.batch == FusedOptions::whole_phase;
  if (build().gpu && whole_phase) options.orders.push_back(Order::space);
  options.orders = choice_or_best(given, "order", order_names, options.orders);
  if (options.orders.back() == Order::space && !whole_phase)
    given.required("batch").fail("must be 'all' with order: space, which mixes the tasks");
  return fused_recipe(options);
}

}  // namespace

std::vector<CatalogueEntry<StrategyRecipe>> built_in_strategies() {
  std::vector<CatalogueEntry<StrategyRecipe>> entries{{"separate", read_separate},
                                                      {"instances", read_instances},
                                                      {"graph", read_graph},
                                                      {"tasks", read_tasks},
                                                      {"fused", read_fused}};
  for (const Pattern pattern : {Pattern::padded, Pattern::team_per_box, Pattern::team_per_row})
    entries.push_back({name_of(pattern), [pattern](Options& given) {
                         return pattern_recipe(pattern, read_batch(given));
                       }});
  return entries;
}

}  // namespace partita
