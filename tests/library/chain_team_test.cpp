// A GPU's tiles, on the host. A team's threads run one at a time, each as far as its next barrier,
// first in one order and then in the other. So a missing barrier gives a wrong value in every run.
#include <semaphore.h>

#include <thread>

#include "tests/library/random_chain.hpp"

#ifndef PARTITA_GPU
namespace partita::library_test {
namespace {

class TeamInTurn {
 public:
  // Calls work(member) on each thread.
  template <class Work>
  static void run(int size, bool backwards, const Work& work) {
    std::vector<sem_t> turns(size);
    for (int n = 0; n < size; ++n) sem_init(&turns[n], 0, n == 0 ? 1 : 0);
    std::vector<std::thread> threads;
    threads.reserve(size);
    for (int n = 0; n < size; ++n) {
      threads.emplace_back([&, n] {
        const TeamInTurn member(turns, n, backwards ? size - 1 - n : n);
        sem_wait(&turns[n]);
        work(member);
        member.pass_on();
      });
    }
    for (std::thread& thread : threads) thread.join();
  }

  int rank() const { return rank_; }
  int size() const { return static_cast<int>(turns_.size()); }
  bool goes_first() const { return place_ == 0; }

  void barrier() const {
    pass_on();
    sem_wait(&turns_[place_]);
  }

 private:
  TeamInTurn(std::vector<sem_t>& turns, int place, int rank)
      : turns_(turns), place_(place), rank_(rank) {}

  void pass_on() const { sem_post(&turns_[(place_ + 1) % size()]); }

  std::vector<sem_t>& turns_;
  int place_;
  int rank_;
};

constexpr int warp = 2;
constexpr detail::TileLimits small_gpu{warp, 4, 64 << 10, 64 << 10, 1024};

template <class Chain>
Word sum_as_a_gpu_would(const Plan& plan, const Chain& step, bool backwards) {
  using Sum = Kokkos::Sum<Word, Kokkos::HostSpace>;
  Word sum = 0;
  detail::ChainMemory memory;
  const detail::ChainLaunch launch(
      "step", plan, step, detail::TileReduction<Sum>{Sum(sum), nullptr}, memory, Exec(), small_gpu);
  launch.for_each_stored_compute(
      [](const Plan& own, const auto& kernel) { parallel_for("step", own, kernel); });
  if (!launch.is_tiled()) {
    detail::reduce("step", detail::tables_of(plan), launch.last_kernel(), Sum(sum));
    return sum;
  }
  const int tiles = launch.tables().tile_count();
  std::vector<std::byte> shared(launch.body().scratch_bytes);
  TeamInTurn::run(step.shape.threads, backwards, [&](const TeamInTurn& member) {
    for (int tile = 0; tile < tiles; ++tile) {
      if (member.goes_first()) std::fill(shared.begin(), shared.end(), std::byte{0xAB});
      launch.body()(member, tile, shared.data());
      member.barrier();
    }
  });
  detail::join_all_tiles("step", Exec(), launch.body().reduction, tiles);
  return sum;
}

TEST(ChainTeams, GiveWhatPlainLoopsDoInEitherOrder) {
  for (int seed = 0; seed < 36; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomChain random(seed, 3 - seed % 3, seed % 4 == 3, 8);
    const Plan plan(Exec(), random.boxes());
    const TileShape shape{{4 + seed % 5, 3 + seed % 4, 7}, warp * (2 + seed % 2), 1 + seed % 4 % 3};
    for (const bool backwards : {false, true}) {
      Word sum = 0;
      const auto sums = random.expect([&](const auto& step) {
        sum = sum_as_a_gpu_would(plan, step.with_shape(shape), backwards);
      });
      EXPECT_EQ(sum, total(sums));
    }
  }
}

TEST(ChainTeams, GatherWhatAFillWouldGiveInTwoAndThreeDimensions) {
  for (const int dk : {0, 1}) {
    const Halo halo(Exec(), chop(box_of_size({11, 9, 1 + 6 * dk}), {4, 5, 3}),
                    {{1, 1, dk}, true, {true, true, dk == 1}});
    const auto u = halo.allocate<Word>("u", 1);
    parallel_for("start", halo.cells(), [=](int b, int i, int j, int k) {
      u[b](i, j, k, 0) = 1 + b + 10 * i * j + 1000 * k;
    });
    const auto product = [dk](const auto& near, int i, int j, int k) {
      return near(i - 1, j + 1, k + dk, 0) * near(i + 1, j - 1, k - dk, 0);
    };
    const Temporary<Word> near(1, Over::grown(1, 1, dk));
    const auto step = chain(halo.gather(u, near), [=](Tile b, int i, int j, int k, Word& sum) {
      sum += product(near[b], i, j, k);
    });
    const Word gathered =
        sum_as_a_gpu_would(halo.cells(), step.with_shape({{3, 4, 2}, 2 * warp, 3}), false);
    halo.fill(u);
    Word filled = 0;
    parallel_reduce(
        "filled", halo.cells(),
        [=](int b, int i, int j, int k, Word& sum) { sum += product(u[b], i, j, k); }, filled);
    EXPECT_EQ(gathered, filled) << 2 + dk << "-D";
  }
}

// Primitives over some ghosts, three fluxes and an update.
detail::ChainStructure solver(int components, int ghosts) {
  detail::ChainStructure chain;
  for (const Over over :
       {Over::grown(ghosts), Over::faces(0), Over::faces(1), Over::faces(2), Over::cells()})
    chain.links.push_back(over.reach({true, true, true}));
  chain.temporaries = {{0, 8, components, 0b1110},
                       {1, 8, components, 16},
                       {2, 8, components, 16},
                       {3, 8, components, 16}};
  return chain;
}

TEST(ChainTeams, TheFluxesShareABarrier) {
  std::vector<bool> barriers;
  for (const detail::LinkSchedule& link : detail::schedule_of(solver(5, 2)))
    barriers.push_back(link.follows_barrier);
  EXPECT_THAT(barriers, testing::ElementsAre(false, true, false, false, true));
}

TEST(ChainTeams, AGasFitsInTheSharedMemoryOfEachGpuButAWideChainDoesNot) {
  const auto boxes = detail::int_boxes(chop(box_of_size({128, 128, 128}), {32, 32, 32}));
  for (const auto& [lanes, bytes] : {std::pair{32, 64 << 10}, {64, 64 << 10}, {32, 227 << 10}}) {
    const detail::TileLimits limits{lanes, 40, bytes, bytes, 768};
    const TileShape shape =
        detail::choose_shape(solver(5, 2), boxes, {}, limits).value_or(detail::ChosenTiles{}).shape;
    EXPECT_GT(shape.threads, 0);
    EXPECT_EQ(shape.threads % lanes, 0);
    EXPECT_LE(detail::RingLayout(solver(5, 2), detail::schedule_of(solver(5, 2)), shape, 2,
                                 detail::Keeping::shared_rings)
                  .bytes,
              bytes);
    EXPECT_FALSE(detail::choose_shape(solver(50, 3), boxes, {}, limits));
  }
}

}  // namespace
}  // namespace partita::library_test
#endif
