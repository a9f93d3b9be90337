// Slow tasks pass values along the edges of a graph, so a task that starts too soon reads an old
// one.
#include <limits>

#include "miniapp/backend/machine.hpp"
#include "partitions/generators.hpp"
#include "tests/support.hpp"
#include "tests/tuned_phases.hpp"

namespace partita::test {
namespace {

// Dawdles for its delay, or until the watched value is high enough. Then it sets *to = *from + 1.
struct Relay {
  using Tiling = IndexTiling;

  const int* from;
  int* to;
  int delay;
  const volatile int* watched;
  int enough;

  KOKKOS_FUNCTION void operator()(std::int64_t /*index*/) const {
    for (int n = 0; n < delay && *watched < enough; ++n) Kokkos::atomic_add(to + 1, 1);
    Kokkos::memory_fence();
    *to = *static_cast<const volatile int*>(from) + 1;
  }
};

struct Hop {
  int phase;
  int from;  // values; a task belongs to the partition of the one it writes
  int to;
  int delay;
  int watched = 0;
  int enough = std::numeric_limits<int>::max();
};

class Relays {
 public:
  Relays(std::vector<Hop> hops, int values)
      : hops_(std::move(hops)),
        layout_(consecutive_parts(Sizes(values, 1), {})),
        values_("values", 2 * values) {
    TaskGraphBuilder graph;
    TunedPhase<Relay>* phase = nullptr;
    for (const Hop& hop : hops_) {
      if (hop.phase == static_cast<int>(program.phases.size())) {
        graph.begin_phase("relay");
        phase = &add_tuned_phase<Relay>(program, "relay");
      }
      const auto value = [&](int n) { return values_.data() + 2L * n; };
      phase->add_piece({1},
                       {value(hop.from), value(hop.to), hop.delay, value(hop.watched), hop.enough});
      phase->end_task();
      graph.add_task(hop.to, 1, {{0, hop.from}}, {{0, hop.to}});
    }
    program.graph = std::move(graph).build();
    program.neighbours.resize(values);
  }

  // The strategies whose values differ from those of running the tasks in order.
  Names wrong_under(const std::string& yaml, int steps) const {
    std::vector<int> expected(layout_.size());
    for (int step = 0; step < steps; ++step)
      for (const Hop& hop : hops_) expected[hop.to] = expected[hop.from] + 1;
    Names wrong;
    for_each_strategy(yaml, layout_, program, [&](const std::string& name, const RunSteps& run) {
      run(1);  // the first launch of a kernel loads it, which orders launches by accident
      Kokkos::deep_copy(values_, 0);
      run(steps);
      const std::vector<int> values = download(values_);
      bool right = true;
      for (std::size_t n = 0; n < expected.size(); ++n)
        right = right && values[2 * n] == expected[n];
      if (!right) wrong.push_back(name);
    });
    return wrong;
  }

  Program program;

 private:
  std::vector<Hop> hops_;
  Layout layout_;
  Array<int> values_;
};

constexpr int slow = on_gpu ? 1 << 16 : 1 << 20;

// So that a race is sure to happen, its loser waits until the winner has written. It gives up after
// about a second, since an edge may be holding the winner back.
constexpr int patient = 256 * slow;

// The two tasks are linked both ways: by read-after-write in a step, and by write-after-read across
// steps.
Relays producer_and_consumer(int producer_delay, int consumer_delay) {
  return {{{0, 0, 0, producer_delay}, {1, 0, 1, consumer_delay}}, 2};
}

bool runs_concurrently() { return build().gpu || most_host_instances() > 1; }

const std::string where_needed =
    "{name: instances, join: edges, feed: threads, partitioner: round-robin}";

TEST(Ordering, EveryVariantWaitsForASlowProducerAndForASlowConsumer) {
  const std::string yaml = every_variant + "policies: range";
  EXPECT_THAT(producer_and_consumer(slow, 0).wrong_under(yaml, 3), testing::IsEmpty());
  EXPECT_THAT(producer_and_consumer(0, slow).wrong_under(yaml, 3), testing::IsEmpty());
}

TEST(Ordering, DroppingAnEdgeWithinAStepIsSeen) {
  if (!runs_concurrently()) GTEST_SKIP() << "one instance runs tasks in order";
  Relays relays({{0, 0, 0, patient, 1, 1}, {1, 0, 1, 0}}, 2);
  ASSERT_THAT(relays.program.graph.edges_into[1], testing::ElementsAre(Edge{0, 0}));
  relays.program.graph.edges_into[1].clear();
  const std::string others =
      build().gpu ? "graph" : "{name: tasks, pool: stealing}, {name: tasks, pool: workgraph}";
  const std::string yaml = "policies: range\nstrategies: [" + where_needed + ", " + others + "]";
  EXPECT_THAT(relays.wrong_under(yaml, 1), testing::SizeIs(build().gpu ? 2 : 3));
}

TEST(Ordering, DroppingAWriteAfterReadEdgeIsSeen) {
  if (!runs_concurrently()) GTEST_SKIP() << "one instance runs tasks in order";
  // The last value trails by a step, so it shows what the slow consumer read in the step before.
  Relays trailing({{0, 0, 0, 0}, {0, 1, 3, 0}, {1, 0, 1, patient, 0, 2}}, 4);
  const std::string yaml = "policies: range\nstrategies: [" + where_needed + "]";
  EXPECT_THAT(trailing.wrong_under(yaml, 2), testing::IsEmpty());
  ASSERT_THAT(trailing.program.graph.edges_into[0], testing::ElementsAre(Edge{2, 1}));
  trailing.program.graph.edges_into[0].clear();
  EXPECT_THAT(trailing.wrong_under(yaml, 2), testing::SizeIs(1));
}

TEST(Ordering, AChainOfTenThousandTasks) {
  std::vector<Hop> hops(10'000);
  for (int n = 0; n < 10'000; ++n) hops[n] = {n, n, n + 1, 0};
  EXPECT_THAT(Relays(hops, 10'001).wrong_under("policies: range", 2), testing::IsEmpty());
}

// Each layer reads a value that its successor overwrites, so there are 100^8 paths through the
// graph.
TEST(Ordering, WideLayersJoinedOverAndOver) {
  std::vector<Hop> hops;
  for (int layer = 0; layer < 8; ++layer) {
    hops.push_back({2 * layer, 0, 0, 0});
    for (int n = 1; n <= 100; ++n)
      hops.push_back({2 * layer + 1, 0, 100 * layer + n, n % 7 == 0 ? 1000 : 0});
  }
  EXPECT_THAT(Relays(hops, 801).wrong_under(every_variant, 2), testing::IsEmpty());
}

}  // namespace
}  // namespace partita::test
