#include <bitset>
#include <numeric>

#include "miniapp/workloads/recipes.hpp"
#include "partitions/assignment.hpp"
#include "partitions/readers/layout_file.hpp"
#include "partitions/schedule.hpp"
#include "tests/random_layouts.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

using testing::ElementsAre;

TaskGraph stencil_graph(const Layout& layout, bool ghost_cells) {
  return stencil_recipe({{}, ghost_cells}).outline(layout).graph;
}

TEST(TaskGraph, HasReadAfterWriteAndWriteAfterReadEdges) {
  TaskGraphBuilder builder;
  builder.begin_phase("produce");
  builder.add_task(0, 1, {}, {{0, 0}});
  builder.add_task(1, 7, {}, {{0, 1}});
  builder.begin_phase("consume");
  builder.add_task(0, 2, {{0, 0}}, {{1, 0}});
  const TaskGraph graph = std::move(builder).build();
  EXPECT_THAT(graph.edges_into[0], ElementsAre(Edge{2, 1}));
  EXPECT_THAT(graph.edges_into[1], ElementsAre());
  EXPECT_THAT(graph.edges_into[2], ElementsAre(Edge{0, 0}));
  EXPECT_EQ(graph.critical_path({1, 1, 2}), 3);
  EXPECT_EQ(graph.critical_path(graph.costs()), 7);
}

TEST(TaskGraph, EdgesBetweenNeighboursHaveALagOfOneStep) {
  const Layout layout = consecutive_parts({4, 4, 4}, {});
  const TaskGraph copy = stencil_graph(layout, true);  // three halos, then three updates
  EXPECT_THAT(copy.edges_into[0], ElementsAre(Edge{3, 1}, Edge{4, 1}));
  EXPECT_THAT(copy.edges_into[3], ElementsAre(Edge{0, 0}, Edge{1, 1}));
  EXPECT_THAT(stencil_graph(layout, false).edges_into[1], ElementsAre(Edge{0, 1}, Edge{2, 1}));
}

// Runs the queues in a random interleaving, as far as their waits allow, and checks every edge.
void simulate(const TaskGraph& graph, const Schedule& schedule, Random& random) {
  constexpr int steps = 4;
  std::vector<std::vector<int>> queues(schedule.queues);
  for (int task = 0; task < graph.size(); ++task) queues[schedule.queue_of[task]].push_back(task);
  std::vector<std::size_t> progress(queues.size());
  std::vector<int> runs(graph.size());
  for (int left = steps * graph.size(), stalls = 0; left > 0; ++stalls) {
    ASSERT_LT(stalls, 1000) << "deadlock";
    const auto queue = random.between(0, schedule.queues - 1);
    for (; progress[queue] < steps * queues[queue].size(); ++progress[queue], --left, stalls = 0) {
      const int task = queues[queue][progress[queue] % queues[queue].size()];
      const auto met = [&](const Edge& edge) { return runs[edge.from] > runs[task] - edge.lag; };
      if (!std::all_of(schedule.waits[task].begin(), schedule.waits[task].end(), met)) break;
      ASSERT_TRUE(std::all_of(graph.edges_into[task].begin(), graph.edges_into[task].end(), met));
      ++runs[task];
    }
  }
}

TEST(Schedule, KeepsEveryEdgeAndNeverDeadlocks) {
  for (int seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const Layout layout = random_cut({{}, {30, 30, 0}}, 2, seed, 10);
    const TaskGraph graph = stencil_graph(layout, seed % 2 == 0);
    Assignment assignment(layout.size());
    for (int& part : assignment) part = static_cast<int>(random.between(0, 3));
    for (const Join join : {Join::phase, Join::step, Join::edges})
      simulate(graph, make_schedule(graph, assignment, 5, join), random);
  }
}

TEST(Schedule, ItsEdgesImplyEveryTrueEdgeOfAStep) {
  Random random(1);
  for (int trial = 0; trial < 30; ++trial) {
    const auto datum = [&] { return Datum{0, static_cast<int>(random.between(0, 19))}; };
    TaskGraphBuilder builder;
    builder.begin_phase("work");
    for (int task = 0; task < 64; ++task)
      builder.add_task(task % 9, 1, {datum(), datum()}, {datum()});
    const TaskGraph graph = std::move(builder).build();
    const auto edges = make_schedule(graph, {0, 1, 2, 3, 0, 1, 2, 3, 0}, 4, Join::edges).as_edges();

    std::vector<std::bitset<64>> ancestors(graph.size());
    int roots = 0;
    for (int task = 0; task < graph.size(); ++task) {
      for (const Edge& edge : edges[task])
        if (edge.lag == 0) (ancestors[task] |= ancestors[edge.from]).set(edge.from);
      for (const Edge& edge : graph.edges_into[task])
        ASSERT_TRUE(edge.lag == 1 || ancestors[task][edge.from]) << trial << ": " << task;
      roots += ancestors[task].none() ? 1 : 0;
    }
    EXPECT_LE(roots, 4);
  }
}

TEST(Schedule, IndependentTasksWaitOnlyWhenJoined) {
  TaskGraphBuilder builder;
  builder.begin_phase("work");
  for (int p = 0; p < 4; ++p) builder.add_task(p, 1 + p, {}, {{0, p}});
  const TaskGraph graph = std::move(builder).build();
  EXPECT_EQ(make_schedule(graph, {0, 1, 0, 1}, 2, Join::step).wait_count(), 2);
  const Schedule free = make_schedule(graph, {0, 1, 0, 1}, 2, Join::edges);
  EXPECT_EQ(free.wait_count(), 0);
  EXPECT_EQ(free.makespan(graph.costs()), 6);
}

std::map<std::string, AssignmentQuality> qualities(const Layout& layout, int parts) {
  const HaloPlan plan = plan_halos(layout, {});
  const TaskGraph graph = stencil_graph(layout, true);
  const NeighbourGraph neighbours = neighbour_graph(plan, 8);
  const AssignmentProblem problem{layout, neighbours,
                                  partition_costs(graph, graph.costs(), layout.size()), parts};
  std::map<std::string, AssignmentQuality> found;
  for (const std::string& name : partitioner_names()) {
    const Assignment assignment = assign(name, problem);
    EXPECT_THAT(assignment, testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(parts))))
        << name;
    found[name] = assess(assignment, problem);
  }
  return found;
}

TEST(Partitioners, TheCurveCutsACubeIntoOctants) {
  const auto found = qualities(even_grid({32, 32, 32}, 3, {4, 4, 4}, {}), 8);
  EXPECT_NEAR(found.at("sfc").imbalance, 0, 1e-12);
  EXPECT_EQ(found.at("sfc").cut_bytes, 3 * 32 * 32 * 2 * 8);
  EXPECT_LT(found.at("metis").cut_bytes, 0.7 * found.at("round-robin").cut_bytes);
}

TEST(Partitioners, TakeOnePartAndMorePartsThanPartitions) {
  const Layout layout = consecutive_parts({5, 1, 9}, {});
  for (const auto& [name, quality] : qualities(layout, 1)) EXPECT_EQ(quality.cut_bytes, 0) << name;
  for (const auto& [name, quality] : qualities(layout, 7))
    EXPECT_EQ(quality.loads.size(), 7U) << name;
}

TEST(Partitioners, BalanceAndCutARealLayout) {
  const auto path = real_layout("ba.15784");
  if (!path) GTEST_SKIP() << "PARTITA_LAYOUTS does not hold ba.15784";
  const auto found = qualities(read_layout(*path).layout, 8);
  EXPECT_LT(found.at("knapsack").imbalance, 0.01);
  EXPECT_LT(found.at("metis").imbalance, 0.05);
  EXPECT_LT(found.at("metis").cut_bytes, found.at("round-robin").cut_bytes / 2);
}

}  // namespace
}  // namespace partita::test
