// Built with ThreadSanitizer. Tasks pass plain integers along their edges, so an edge that does not
// order memory is reported as a race. std::thread stands in for OpenMP, whose runtime it cannot
// see.
#include <gtest/gtest.h>

#include <numeric>

#include "miniapp/backend/host_loops.hpp"
#include "miniapp/strategies/stealing_pool.hpp"
#include "partita/backend/feeders.hpp"
#include "partitions/random.hpp"

namespace partita {

using detail::Feeders, detail::LaunchedStep;

int host_threads() { return 4; }

void host_for(const std::string& /*label*/, int count, Dealing /*dealing*/, const HostWork& work) {
  Feeders(count, [](int) {}).run(work);
}

namespace {

TEST(Threads, ATaskSeesWhatEverySliceBeforeItWrote) {
  constexpr int tasks = 200;
  Random random(1);
  std::vector<std::vector<int>> successors(tasks);
  std::vector<std::vector<int>> predecessors(tasks);
  std::vector<int> slices(tasks);
  for (int task = 0; task < tasks; ++task) {
    slices[task] = static_cast<int>(random.between(1, 3));
    for (int earlier = 0; earlier < task; ++earlier) {
      if (random.between(0, 40) > 0) continue;
      successors[earlier].push_back(task);
      predecessors[task].push_back(earlier);
    }
  }
  std::vector<std::vector<int>> runs(slices.begin(), slices.end());
  StealingPool pool(successors, slices, std::vector<double>(tasks, 1));
  for (int run = 1; run <= 20; ++run) {
    pool.run([&](int /*worker*/, int task, int slice) {
      for (const int earlier : predecessors[task])
        for (const int done : runs[earlier]) EXPECT_EQ(done, run);
      ++runs[task][slice];
      std::this_thread::yield();
    });
    for (int task = 0; task < tasks; ++task) ASSERT_EQ(runs[task], std::vector(slices[task], run));
  }
}

TEST(Threads, FeedersTakeTurnsThroughTheirLaunchedSteps) {
  constexpr int count = 3;
  constexpr int steps = 100;
  int left[count]{};
  int turns = 0;
  {
    Feeders feeders(count, [&](int feeder) { ++left[feeder]; });
    LaunchedStep launched[count];
    const std::atomic<bool> abandoned = false;
    feeders.run([&](int feeder) {
      for (int step = 0; step < steps; ++step) {
        launched[(feeder + count - 1) % count].await(feeder == 0 ? step - 1 : step, abandoned);
        EXPECT_EQ(turns++, step * count + feeder);
        launched[feeder].post(step);
      }
    });
    EXPECT_THROW(feeders.run([](int feeder) {
      if (feeder > 0) throw std::runtime_error("failed");
    }),
                 std::runtime_error);
  }
  EXPECT_EQ(turns, steps * count);
  EXPECT_EQ(std::accumulate(left, left + count, 0), count);
}

}  // namespace
}  // namespace partita
