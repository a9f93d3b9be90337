// A step as a task for each box, on the schedulers, against the same step as whole launches.
#include "partita/schedulers.hpp"
#include "partita/tuned_kernels.hpp"
#include "tests/library/support.hpp"

namespace partita::library_test {
namespace {

using Counts = Pack<Kokkos::View<long****, Kokkos::LayoutLeft>>;
using Total = Kokkos::Sum<long, Exec::memory_space>;

struct NumberCells {
  Counts u;

  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k) const {
    u[b](i, j, k, 0) = b + 3 * i + 5 * j + 7 * k;
  }
};

struct MixNeighbours {
  Counts from;
  Counts to;

  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k) const {
    to[b](i, j, k, 0) =
        (from[b](i - 1, j, k, 0) + 2 * from[b](i, j + 1, k, 0) + 3 * from[b](i, j, k - 1, 0)) %
        1009;
  }
};

struct AddSquares {
  Counts u;

  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k, long& sum) const {
    sum += u[b](i, j, k, 0) * u[b](i, j, k, 0) * (b + i);
  }
};

// Each step fills one field, writes the other from it, and reduces what it wrote.
struct MixingStep {
  enum Phase { filling, mixing, summing, joining };
  static constexpr int steps = 5;

  explicit MixingStep(const std::string& strategy = "fused")
      : plan(halo.cells().with_strategy(strategy)) {
    for (int parity = 0; parity < 2; ++parity) {
      fills.push_back(HaloTasks(halo).fill(fields[parity]).local());
      mixes.emplace_back("mix", plan, MixNeighbours{fields[parity], fields[1 - parity]});
      sums.emplace_back("sum", plan, AddSquares{fields[1 - parity]}, Total(total));
      joins.push_back(sums.back().join());
    }
  }

  TaskGraph graph() const {
    enum { cells, other_cells, ghosts, other_ghosts, partial };
    TaskGraphBuilder builder;
    builder.double_buffer(cells, other_cells);
    builder.double_buffer(ghosts, other_ghosts);
    builder.begin_phase("fill");
    for (const ExchangeOutline::Task& task : HaloTasks(halo).fill(fields[0]).outline().local) {
      std::vector<Datum> reads;
      reads.reserve(task.sources.size());
      for (const int source : task.sources) reads.push_back({cells, source});
      builder.add_task(task.number, 1, reads, {{ghosts, task.number}});
    }
    builder.begin_phase("mix");
    for (int b = 0; b < boxes; ++b)
      builder.add_task(b, 1, {{cells, b}, {ghosts, b}}, {{other_cells, b}});
    builder.begin_phase("sum");
    std::vector<Datum> all_partials;
    for (int b = 0; b < boxes; ++b)
      builder.add_task(b, 1, {{other_cells, b}}, {all_partials.emplace_back(Datum{partial, b})});
    builder.begin_phase("join");
    builder.add_task(no_partition, 1, {}, all_partials);
    return std::move(builder).build();
  }

  const Tasks& tasks_of(int phase, int step) const {
    const int parity = step % 2;
    return *std::array<const Tasks*, 4>{fills[parity].get(), &mixes[parity], &sums[parity],
                                        joins[parity].get()}[phase];
  }

  void launch(const Exec& exec, const Task& task, int step) const {
    tasks_of(task.phase, step).launch(exec, task.slot);
  }

  void append(GraphNode& node, const Task& task, int parity) const {
    node.ref = tasks_of(task.phase, parity).then(node.ref, task.slot);
  }

  template <class Work>
  long total_after(const Work& work) const {
    fused_parallel_for("number", halo.cells(), NumberCells{fields[0]});
    Kokkos::deep_copy(Exec(), total, -1);
    work();
    long found = 0;
    Kokkos::deep_copy(Exec(), found, total);
    Exec().fence();
    return found;
  }

  long expected_total() const {
    return total_after([&] {
      for (int step = 0; step < steps; ++step) {
        halo.fill(fields[step % 2]);
        parallel_for("mix", plan, MixNeighbours{fields[step % 2], fields[1 - step % 2]});
      }
      parallel_reduce("sum", plan, AddSquares{fields[steps % 2]}, Total(total));
    });
  }

  Halo halo{
      Exec(), chop(box_of_size({50, 20, 9}), {23, 7, 5}), {{1, 1, 1}, true, {true, true, true}}};
  int boxes = static_cast<int>(halo.own_boxes().size());
  Plan plan;
  Counts fields[2]{halo.allocate<long>("u", 1), halo.allocate<long>("v", 1)};
  Kokkos::View<long, Exec::memory_space> total{"total"};
  std::vector<std::unique_ptr<Tasks>> fills, joins;
  std::vector<KernelTasks<MixNeighbours>> mixes;
  std::vector<ReductionTasks<AddSquares, Total>> sums;
};

Assignment in_turn(int boxes, int parts) {
  Assignment assignment(boxes);
  for (int b = 0; b < boxes; ++b) assignment[b] = b % parts;
  return assignment;
}

TEST(Tasks, GiveWhatWholeLaunchesDoUnderEveryStrategy) {
  for (const std::string& strategy : every_strategy()) {
    const MixingStep mix(strategy);
    const long expected = mix.expected_total();
    ASSERT_GT(expected, 0);
    const long found = mix.total_after([&] {
      for (int step = 0; step < MixingStep::steps; ++step) {
        mix.halo.fill(mix.fields[step % 2]);
        mix.mixes[step % 2].launch(Exec(), 3, mix.boxes);
        mix.sums[step % 2].launch(Exec(), 3, mix.boxes);
        for (int b = 0; b < 3; ++b)
          for (const int phase : {MixingStep::mixing, MixingStep::summing})
            mix.launch(Exec(), {phase, b}, step);
        mix.joins[step % 2]->launch(Exec(), 0);
      }
    });
    EXPECT_EQ(found, expected) << strategy;
  }
}

#ifndef PARTITA_GPU
TEST(Tasks, RunPartByPartOnTheCallingThread) {
  for (const char* strategy : {"fused", "separate"}) {
    const MixingStep mix(strategy);
    const long found = mix.total_after([&] {
      for (int step = 0; step < MixingStep::steps; ++step) {
        for (int phase = MixingStep::filling; phase <= MixingStep::joining; ++phase) {
          const Tasks& tasks = mix.tasks_of(phase, step);
          for (int b = 0; b < tasks.size(); ++b)
            for (int part = 0; part < tasks.parts(b); ++part) tasks.run(b, part, part + 1);
        }
      }
    });
    EXPECT_EQ(found, mix.expected_total()) << strategy;
  }
}
#endif

TEST(Tasks, ReduceABoxThatHasSeveralRegionsOrNone) {
  const MixingStep mix;
  const Halo walled(Exec(), chop(box_of_size({16, 16, 16}), {4, 4, 4}), {});
  const AddSquares squares{walled.allocate<long>("u", 1)};
  fused_parallel_for("number", walled.outside(), NumberCells{squares.u});
  long expected = 0;
  parallel_reduce("sum", walled.outside(), squares, expected);
  ASSERT_GT(expected, 0);
  const ReductionTasks tasks("sum", walled.outside(), squares, Total(mix.total));
  const std::unique_ptr<Tasks> join = tasks.join();
  const long found = mix.total_after([&] {
    for (int b = 0; b < 64; ++b) tasks.launch(Exec(), b);
    join->launch(Exec(), 0);
  });
  EXPECT_EQ(found, expected);

  // The eight inner boxes add no node to a graph.
  TaskGraphBuilder builder;
  builder.begin_phase("sum");
  std::vector<Datum> partials;
  for (int b = 0; b < 64; ++b) builder.add_task(b, 1, {}, {partials.emplace_back(Datum{0, b})});
  builder.add_task(no_partition, 1, {}, partials);
  const GraphScheduler scheduler(
      Exec(), std::move(builder).build(), {}, [&](GraphNode& node, int b, int /*parity*/) {
        node.ref = b < 64 ? tasks.then(node.ref, b) : join->then(node.ref, 0);
      });
  EXPECT_EQ(mix.total_after([&] { scheduler.submit(0); }), expected);
}

TEST(Tasks, ReduceARangeOnAnotherInstance) {
  const MixingStep mix;
  const long expected = mix.expected_total();
  Instance other = new_instance();
  Kokkos::deep_copy(mix.total, -1);
  mix.sums[0].launch(other.space, 0, mix.boxes);
  mix.joins[0]->launch(other.space, 0);
  fence(other);
  long found = 0;
  Kokkos::deep_copy(found, mix.total);
  EXPECT_EQ(found, expected);
}

struct CopyThroughConstViews {
  Pack<Kokkos::View<const long****, Kokkos::LayoutLeft>> from;
  Counts to;

  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k) const {
    to[b](i, j, k, 0) = from[b](i, j, k, 0);
  }
};

struct CopyInChain {
  Counts from;
  OutputPack<Kokkos::View<long****, Kokkos::LayoutLeft>> to;

  KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k) const {
    to[b](i, j, k, 0) = from[b](i, j, k, 0);
  }
};

TEST(CapturedPacks, AreWrittenUnlessTheKernelCannot) {
  using testing::ElementsAre, testing::IsEmpty, testing::UnorderedElementsAre;
  const Counts u = Counts::placeholder(), v = Counts::placeholder();
  const auto constant = decltype(CopyThroughConstViews::from)::placeholder();
  ASSERT_NE(u.id(), v.id());

  CapturedPacks found = captured_packs(MixNeighbours{u, v});
  EXPECT_THAT(found.read, IsEmpty());
  EXPECT_THAT(found.written, UnorderedElementsAre(u.id(), v.id()));

  found = captured_packs(independent(CopyThroughConstViews{constant, v}));
  EXPECT_THAT(found.read, ElementsAre(constant.id()));
  EXPECT_THAT(found.written, ElementsAre(v.id()));

  found = captured_packs(chain(CopyInChain{u.without_ghosts(), v.as_output()}));
  EXPECT_THAT(found.read, ElementsAre(u.id()));
  EXPECT_THAT(found.written, ElementsAre(v.id()));
}

TEST(Tasks, RefuseBoxesThatTheyDoNotHave) {
  const MixingStep mix;
  const auto refused = throws<std::out_of_range>("but there are 18");
  EXPECT_THAT([&] { mix.mixes[0].launch(Exec(), 18); }, refused);
  EXPECT_THAT([&] { mix.mixes[0].launch(Exec(), 3, 2); }, refused);
  EXPECT_THAT([&] { mix.sums[0].launch(Exec(), no_partition); }, refused);
  EXPECT_THAT([&] { mix.fills[0]->launch(Exec(), 0, 19); }, refused);
  EXPECT_THAT([&] { mix.sums[0].with_plan(mix.plan.grown(1)); },
              throws<std::invalid_argument>("other boxes"));
}

TEST(InstanceScheduler, KeepsTheGraphsEdgesAndTheOrderOfItsInstance) {
  using Feed = InstanceScheduler::Feed;
  const MixingStep mix;
  const TaskGraph graph = mix.graph();
  const long expected = mix.expected_total();
  const auto launch = [&](const Instance& instance, int task, int step) {
    mix.launch(instance.space, graph.tasks[task], step);
  };
  for (const Join join : {Join::phase, Join::step, Join::edges}) {
    for (const Feed feed : {Feed::one, Feed::threads}) {
      InstanceScheduler scheduler(Exec(), graph, in_turn(mix.boxes, 3), 3, join, feed);
      const long found = mix.total_after([&] {
        scheduler.run(0, 2, launch);
        scheduler.start_threads();
        scheduler.run(2, 3, launch);
        scheduler.run(3, MixingStep::steps, launch);
        scheduler.stop_threads();
      });
      EXPECT_EQ(found, expected);
    }
  }
}

TEST(InstanceScheduler, ThrowsWhatATaskThrowsAndThenRunsAgain) {
  const MixingStep mix;
  const TaskGraph graph = mix.graph();
  InstanceScheduler scheduler(Exec(), graph, in_turn(mix.boxes, 2), 2);
  const auto fail = [](const Instance& /*instance*/, int task, int step) {
    if (task == 1 && step == 1) throw std::runtime_error("task 1");
  };
  EXPECT_THAT([&] { scheduler.run(0, 3, fail); }, throws<std::runtime_error>("task 1"));
  const long found = mix.total_after([&] {
    scheduler.run(0, MixingStep::steps, [&](const Instance& instance, int task, int step) {
      mix.launch(instance.space, graph.tasks[task], step);
    });
  });
  EXPECT_EQ(found, mix.expected_total());
  EXPECT_THAT(
      [&] {
        InstanceScheduler(Exec(), graph, {0, 1}, 2);
      },
      throws<std::invalid_argument>("no place for partition 2"));
  EXPECT_THAT([&] { InstanceScheduler(Exec(), graph, in_turn(mix.boxes, 2), 0); },
              throws<std::invalid_argument>("at least 1 instance"));
}

TEST(GraphScheduler, KeepsTheGraphsEdgesInBranchesAndAcrossCuts) {
  const MixingStep mix;
  const TaskGraph graph = mix.graph();
  const long expected = mix.expected_total();
  for (const Assignment& branches : {Assignment(), in_turn(mix.boxes, 4)}) {
    for (const int most_nodes : {0, 7}) {
      const GraphScheduler scheduler(
          Exec(), graph, branches,
          [&](GraphNode& node, int task, int parity) {
            mix.append(node, graph.tasks[task], parity);
          },
          most_nodes);
      const long found = mix.total_after([&] {
        for (int step = 0; step < MixingStep::steps; ++step) scheduler.submit(step);
      });
      EXPECT_EQ(found, expected);
      if (most_nodes > 0) {
        EXPECT_EQ(scheduler.submits(), 8);  // of 55 tasks
      }
    }
  }
}

}  // namespace
}  // namespace partita::library_test
