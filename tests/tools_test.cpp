// Watches the timed region through Kokkos Tools callbacks.
#include <mutex>

#include "miniapp/backend/kokkos.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;

struct Seen {
  int samples = 0;
  int launches = 0;
  int allocations = 0;
  int fences = 0;
};

std::mutex seen_mutex;
std::vector<std::string> regions;
std::map<std::string, Seen> seen;  // by the region around each timed one, which is a result's id
Names unlabelled;

void count(int Seen::*what) {
  const std::lock_guard lock(seen_mutex);
  if (!regions.empty() && regions.back() == "partita::timed")
    seen[regions[regions.size() - 2].substr(9)].*what += 1;
}

class Tools : public testing::Test {
  void SetUp() override {
    seen.clear();
    tools::set_push_region_callback([](const char* name) {
      regions.emplace_back(name);
      count(&Seen::samples);
    });
    tools::set_pop_region_callback([] { regions.pop_back(); });
    tools::set_allocate_data_callback([](Kokkos::Profiling::SpaceHandle, const char*, const void*,
                                         std::uint64_t) { count(&Seen::allocations); });
    const auto count_launch = [](const char* name, std::uint32_t, std::uint64_t*) {
      count(&Seen::launches);
      const std::lock_guard lock(seen_mutex);
      if (std::string(name).find("partita::") != 0 && std::string(name).find("Kokkos") != 0)
        unlabelled.emplace_back(name);
    };
    tools::set_begin_parallel_for_callback(count_launch);
    tools::set_begin_parallel_reduce_callback(count_launch);
    // Kokkos adds fences of its own for a tool's sake.
    tools::set_begin_fence_callback([](const char* name, std::uint32_t, std::uint64_t*) {
      if (std::string(name).find("Tool") == std::string::npos) count(&Seen::fences);
    });
  }

  void TearDown() override { tools::set_callbacks({}); }
};

const std::string twelve_boxes = R"(
layout: {grid: {domain: [32, 24], box: 8}}
workloads: [triad, stencil, {name: sieve, to: 1e4}]
measure: {samples: 2, steps: 5, phases: false}
)";

TEST_F(Tools, SeeTheLaunchesThatAreReportedAndNoAllocation) {
  // The pool is named, since otherwise the clock would choose it, and one of them allocates.
  const auto answers = answers_of(run_yaml(twelve_boxes + R"(
strategies: [separate, instances, graph, {name: tasks, pool: stealing}, fused,
             padded, team-per-box, team-per-row]
)"));
  for (const auto& answer : answers) {
    EXPECT_EQ(seen[answer.first].samples, 2) << answer.first;
    EXPECT_EQ(seen[answer.first].allocations, 0) << answer.first;
  }
  const std::map<std::string, int> launches{{"triad/separate/range", 12},
                                            {"triad/instances/mdrange", 12},
                                            {"triad/fused/team", 1},
                                            {"stencil/separate/team", 24},
                                            {"stencil/instances/range", 24},
                                            {"stencil/fused/mdrange", 2},
                                            {"sieve/separate/team", 13},
                                            {"sieve/fused/range", 2},
                                            {"triad/fused/range/lambda", 1},
                                            {"triad/separate/mdrange/lambda", 12},
                                            {"triad/padded/range/lambda", 1},
                                            {"stencil/team-per-box/team/lambda", 2},
                                            {"stencil/team-per-row/team/lambda", 2}};
  for (const auto& [id, each_step] : launches)
    EXPECT_EQ(seen[id].launches, 2 * 5 * each_step) << id;
  EXPECT_THAT(unlabelled, testing::IsEmpty());
}

TEST_F(Tools, SeeTheAllocationsOfARebuild) {
  answers_of(run_yaml(twelve_boxes + "strategies: [{name: fused, rebuild: 5}]"));
  EXPECT_GT(seen["triad/fused/range"].allocations, 0);
}

TEST_F(Tools, SeeAnEulerStepsLaunchesAndNoAllocation) {
  const auto answers = answers_of(run_yaml(R"(
layout: {grid: {domain: [32, 24], box: 8}}
workloads: euler
strategies: [separate, instances, graph, fused, team-per-row]
measure: {samples: 1, steps: 1, phases: false}
)"));
  for (const auto& answer : answers) EXPECT_EQ(seen[answer.first].allocations, 0) << answer.first;
  EXPECT_EQ(seen["euler/fused/range/lambda"].launches, 12);
  EXPECT_EQ(seen["euler/separate/range/lambda"].launches, 12 * 11 + 1);
  EXPECT_EQ(seen["euler/fused/range"].launches, 4);
  EXPECT_THAT(unlabelled, testing::IsEmpty());
}

// A WorkGraphPolicy makes its queue, and a run uses it up.
TEST_F(Tools, SeeAWorkGraphAllocateOnceInEachStep) {
  if (on_gpu) GTEST_SKIP() << "only a host has a task pool";
  answers_of(run_yaml(twelve_boxes + "strategies: [{name: tasks, pool: workgraph}]"));
  EXPECT_EQ(seen["stencil/tasks/range"].allocations, 2 * 5);
}

// A sample ends in one global fence, as the empty launch's does.
TEST_F(Tools, SeeNoStrayFence) {
  answers_of(
      run_yaml(twelve_boxes +
               "strategies: [separate, fused, {name: separate, label: fenced, fence: launch}]"));
  const int closing_fences = seen["stencil/empty-launch"].fences;
  for (const char* id :
       {"stencil/separate/range", "stencil/fused/team", "sieve/separate/team",
        "triad/fused/mdrange", "stencil/fused/range/lambda", "triad/separate/team/lambda"})
    EXPECT_EQ(seen[id].fences, closing_fences) << id;
  EXPECT_EQ(seen["stencil/fenced/range"].fences, closing_fences + 2 * 5 * 24);
}

}  // namespace
}  // namespace partita::test
