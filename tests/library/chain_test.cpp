// Random chains through each call that takes one.
#include "tests/library/random_chain.hpp"

namespace partita::library_test {
namespace {

// Twelve seeds in a row have each number of dimensions, with and without a split.
template <class Test>
void for_random_chains(int seeds, const Test& test) {
  for (int seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomChain random(seed, 3 - seed % 3, seed % 4 == 3);
    test(random, seed);
  }
}

// Small enough to cut most boxes, and never refused for what it computes twice.
TileShape small_shape(int seed) {
  return {{3 + seed % 7, 2 + seed % 5, 4 + seed % 3},
          detail::on_gpu ? detail::lanes * (1 + seed % 3) : 0,
          1 + seed % 5};
}

template <class Test>
void for_tiled_and_not(const Test& test) {
  for_random_chains(12, [&](RandomChain& random, int seed) {
    for (const char* strategy : {"fused", "unchained"}) {
      SCOPED_TRACE(strategy);
      test(random, Plan(Exec(), random.boxes(), strategy), small_shape(seed));
    }
  });
}

TEST(RandomChains, GiveWhatPlainLoopsDoInAnyShape) {
  for_random_chains(60, [](RandomChain& random, int seed) {
    const Plan plan(Exec(), random.boxes());
    for (const TileShape& shape : {TileShape{}, small_shape(seed), TileShape{{0, 0, 0}, 0, 2}})
      random.expect([&](const auto& step) { parallel_for("step", plan, step.with_shape(shape)); });
  });
}

TEST(RandomChains, UnderEveryStrategy) {
  for_random_chains(4, [](RandomChain& random, int /*seed*/) {
    for (const std::string& strategy : every_strategy()) {
      SCOPED_TRACE(strategy);
      const Plan plan(Exec(), random.boxes(), strategy);
      random.expect([&](const auto& step) { parallel_for("step", plan, step); });
    }
  });
}

TEST(RandomChains, ReduceAndWrite) {
  for_tiled_and_not([](RandomChain& random, const Plan& plan, const TileShape& shape) {
    Word sum = 1;
    const auto sums = random.expect(
        [&](const auto& step) { parallel_reduce("step", plan, step.with_shape(shape), sum); });
    EXPECT_EQ(sum, total(sums));
  });
}

TEST(RandomChains, ReduceByBox) {
  for_tiled_and_not([](RandomChain& random, const Plan& plan, const TileShape& shape) {
    const Kokkos::View<Word*> results("sums", random.boxes().size());
    Kokkos::deep_copy(results, 1);
    const auto sums = random.expect([&](const auto& step) {
      parallel_reduce_by_box("step", plan, step.with_shape(shape), results);
    });
    EXPECT_TRUE(std::equal(sums.begin(), sums.end(), on_host(results).data()));
  });
}

TEST(RandomChains, InAGraph) {
  for_tiled_and_not([](RandomChain& random, const Plan& plan, const TileShape& shape) {
    Graph writing{Exec()}, reducing{Exec()};
    random.expect([&](const auto& step) {
      writing.parallel_for("step", plan, step.with_shape(shape));
      writing.submit();
    });
    const Kokkos::View<Word> sum("sum");
    const auto sums = random.expect([&](const auto& step) {
      reducing.parallel_reduce("step", plan, step.with_shape(shape), sum);
      reducing.submit();
    });
    EXPECT_EQ(on_host(sum)(), total(sums));
  });
}

TEST(RandomChains, AsATaskForEachBox) {
  for_tiled_and_not([](RandomChain& random, const Plan& plan, const TileShape& shape) {
    const int boxes = static_cast<int>(random.boxes().size());
    random.expect([&](const auto& step) {
      const ChainTasks tasks("step", plan, step.with_shape(shape));
      tasks.launch(Exec(), 3, boxes);
      for (const int b : {2, 0, 1}) tasks.launch(Exec(), b);
      Kokkos::fence();
    });
#ifndef PARTITA_GPU
    random.expect([&](const auto& step) {
      const ChainTasks tasks("step", plan, step.with_shape(shape));
      for (int b = 0; b < boxes; ++b)
        for (int part = tasks.parts(b); part-- > 0;) tasks.run(b, part, part + 1);
    });
#endif
  });
}

TEST(RandomChains, OnTheRegionsOfAHalosPlans) {
  for_random_chains(12, [](RandomChain& random, int seed) {
    std::vector<Boxes> rims;
    for (const Box& box : random.boxes()) {
      Boxes& rim = rims.emplace_back(box.empty() ? Boxes{} : Boxes{box});
      subtract(rim, grown(box, -2, 3 - seed % 3));
    }
    const Plan plan = detail::plan_on_mesh(Exec(), {}, rims);
    for (const char* strategy : {"fused", "unchained", "separate"})
      random.expect(rims, [&](const auto& step) {
        parallel_for("rim", plan.with_strategy(strategy), step.with_shape(small_shape(seed)));
      });
  });
}

}  // namespace
}  // namespace partita::library_test
