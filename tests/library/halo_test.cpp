#include "tests/library/exchanges.hpp"
#include "tests/library/mesh_fields.hpp"

namespace partita::library_test {

// Ranks that take turns in one thread: all begin, and then all end.
class RankInProcess : public detail::Communicator {
 public:
  using Post = std::map<std::pair<int, int>, std::vector<std::byte>>;  // by sender and receiver

  RankInProcess(Post& post, int rank, int size) : post_(post), rank_(rank), size_(size) {}

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  bool takes_gpu_memory() const override { return false; }

  // They cannot wait for each other, so they take their agreement for granted.
  std::shared_ptr<Communicator> duplicate() override {
    return std::make_shared<RankInProcess>(post_, rank_, size_);
  }
  void keep_largest(std::vector<double>& /*values*/) override {}
  void broadcast(std::string& /*bytes*/, int /*root*/) override {}
  void give_up(const std::string& /*cause*/) override {}

  std::unique_ptr<detail::Messages> messages(
      const std::vector<detail::MessageBuffer>& sent,
      const std::vector<detail::MessageBuffer>& received) override {
    return std::make_unique<Letters>(*this, sent, received);
  }

 private:
  struct Letters : detail::Messages {
    Letters(const RankInProcess& own, std::vector<detail::MessageBuffer> sent,
            std::vector<detail::MessageBuffer> received)
        : own(own), sent(std::move(sent)), received(std::move(received)) {}

    void post(const detail::Contents& /*contents*/) override {
      for (const auto& to : sent)
        EXPECT_TRUE(own.post_.try_emplace({own.rank_, to.rank}, to.data, to.data + to.bytes).second)
            << "a second message for one rank";
    }

    void wait() override {
      for (const auto& from : received) {
        const std::vector<std::byte> letter = own.post_.at({from.rank, own.rank_});
        own.post_.erase({from.rank, own.rank_});
        ASSERT_EQ(letter.size(), from.bytes);
        ASSERT_EQ(from.bytes % 8, 0U);
        std::copy(letter.begin(), letter.end(), from.data);
      }
    }

    const RankInProcess& own;
    std::vector<detail::MessageBuffer> sent;
    std::vector<detail::MessageBuffer> received;
  };

  Post& post_;
  int rank_;
  int size_;
};

struct RanksInProcess {
  RanksInProcess(const RandomMesh& mesh, int count) {
    for (int rank = 0; rank < count; ++rank)
      all.emplace_back(mesh, Distribution(std::make_shared<RankInProcess>(post, rank, count),
                                          mesh.owners, Buffers::automatic));
  }

  void begin() const {
    for (const RankOfMesh& rank : all) rank.begin();
  }
  void end() const {
    for (const RankOfMesh& rank : all) rank.halo.end();
  }

  RankInProcess::Post post;
  std::vector<RankOfMesh> all;
};

constexpr std::array all_levels{Levels::one, Levels::leaves, Levels::nested};

TEST(Halo, FillsAsADenseArraySays) {
  for (const Levels levels : all_levels) {
    for (int seed = 0; seed < 60; ++seed) {
      const RandomMesh mesh(seed, levels, 1);
      const RankOfMesh own(mesh, {});
      own.begin();
      own.halo.end();
      ASSERT_EQ(own.difference(RankOfMesh::filled), "") << "seed " << seed;
    }
  }
}

TEST(Halo, FillsAlikeOnSeveralRanksWithOneMessageForEachNeighbour) {
  for (const Levels levels : all_levels) {
    for (int seed = 100; seed < 140; ++seed) {
      const int count = 1 + seed % 4;
      const RandomMesh mesh(seed, levels, count);
      const RanksInProcess ranks(mesh, count);
      ranks.begin();
      ranks.end();
      ASSERT_THAT(ranks.post, testing::IsEmpty()) << "seed " << seed;
      for (const RankOfMesh& rank : ranks.all)
        ASSERT_EQ(rank.difference(RankOfMesh::filled), "") << "seed " << seed;
    }
  }
}

TEST(Halo, FillsEqualBlocksAsItDoesAnyBoxes) {
  for (int seed = 0; seed < 40; ++seed) {
    const int count = 1 + seed % 2;
    RandomMesh mesh(seed, Levels::one, count);
    const Box domain = refined(mesh.dense.domain(0), 2, mesh.layout.dimensions());
    mesh.spec.domain = domain;
    mesh.layout = Layout(mesh.layout.dimensions());
    for (const Box& block : chop(domain, {2, domain.extent(1), 2}))
      if (block.lo[0] != domain.lo[0] + seed % 5) mesh.layout.add(block);
    mesh.owners = balanced_owners(mesh.layout, count);
    mesh.dense = {mesh.layout, mesh.spec, domain, 1};
    const RanksInProcess ranks(mesh, count);
    ranks.begin();
    ranks.end();
    for (const RankOfMesh& rank : ranks.all)
      ASSERT_EQ(rank.difference(RankOfMesh::filled), "") << "seed " << seed;
  }
}

// The search halves a region that meets many boxes.
TEST(Halo, FillsBesideHundredsOfBoxes) {
  for (const int level : {0, 1}) {
    RandomMesh mesh(0, Levels::one, 1);
    const Box domain = box_of_size({6, 24, 20});
    mesh.spec = {{2, 2, 2}, true, {true, false, false}, domain, true, Prolongation::mc};
    mesh.layout = Layout(3);
    mesh.layout.add(refined({{0, 0, 0}, {2, 23, 19}}, 2 - level, 3), 1 - level);
    for (const Box& box : chop(refined({{3, 0, 0}, {5, 23, 19}}, 1 + level, 3), {6, 2, 3}))
      if ((box.lo[1] + box.lo[2]) % 13 != 0) mesh.layout.add(box, level);
    mesh.dense = {mesh.layout, mesh.spec, domain, 2};
    const RankOfMesh own(mesh, {});
    own.begin();
    own.halo.end();
    EXPECT_EQ(own.difference(RankOfMesh::filled), "");
  }
}

TEST(Halo, RefusesRanksThatDoNotMatchTheBoxes) {
  RankInProcess::Post post;
  const Boxes two{{{0, 0, 0}, {3, 3, 3}}, {{4, 0, 0}, {7, 3, 3}}};
  const auto on_ranks = [&](const std::vector<int>& ranks) {
    return Halo(Exec(), two, {},
                {std::make_shared<RankInProcess>(post, 1, 2), ranks, Buffers::automatic});
  };
  EXPECT_THAT([&] { on_ranks({1}); }, throws<std::invalid_argument>("2 boxes, but 1 ranks"));
  EXPECT_THAT([&] { on_ranks({0, 2}); }, throws<std::invalid_argument>("box 1 belongs to rank 2"));
  using Field = Kokkos::View<double****, Kokkos::LayoutLeft>;
  const auto u = pack(Exec(), std::vector{Field("", 4, 4, 4, 1)});
  EXPECT_THAT(
      [&] {
        on_ranks({0, 1}).fill(u);
      },
      throws<std::invalid_argument>("box 1, at 0 in the pack"));
  EXPECT_THAT(
      [&] {
        Graph{Exec()}.fill(on_ranks({0, 1}), u);
      },
      throws<std::invalid_argument>("cannot hold messages"));
}

TEST(Halo, AveragesDownNestedLevels) {
  for (int seed = 0; seed < 40; ++seed) {
    const RandomMesh mesh(seed, Levels::nested, 1);
    const RankOfMesh own(mesh, {});
    own.average_down();
    ASSERT_EQ(own.difference(RankOfMesh::averaged), "") << "seed " << seed;
    own.reset(1);
    Graph step{Exec()};
    step.average_down(own.halo, own.some_floats(), own.doubles.pack);
    step.submit();
    ASSERT_EQ(own.difference(RankOfMesh::averaged), "") << "seed " << seed;
    own.reset(1);
    for (const ExchangeTasks& level :
         HaloTasks(own.halo).average_down(own.some_floats(), own.doubles.pack))
      run_exchange(level, seed % 2 == 1);
    ASSERT_EQ(own.difference(RankOfMesh::averaged), "") << "seed " << seed;
  }
}

TEST(Halo, LevelsCanBeKeptApart) {
  Layout mesh(1);
  mesh.add({{0, 0, 0}, {3, 0, 0}});
  mesh.add({{2, 0, 0}, {3, 0, 0}}, 1);
  mesh.add({{4, 0, 0}, {5, 0, 0}}, 1, {});
  for (const bool between_levels : {true, false}) {
    std::vector<Kokkos::View<double*>> views;
    for (const Partition& partition : mesh.partitions()) {
      views.emplace_back("u", partition.box.cells() + 2);
      Kokkos::deep_copy(views.back(), static_cast<double>(views.size()));
    }
    HaloSpec spec;
    spec.ghosts = {1, 0, 0};
    spec.between_levels = between_levels;
    const Halo halo(Exec(), mesh, spec);
    const auto u = pack(Exec(), views);
    halo.fill(u);
    const auto filled = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), views[1]);
    EXPECT_EQ(filled(0), between_levels ? 1 : 2);
    EXPECT_EQ(filled(3), 3);
    if (between_levels) continue;
    EXPECT_THAT([&] { halo.average_down(u); }, throws<std::invalid_argument>("between_levels"));
  }
}

TEST(Halo, IsReplayedByAGraph) {
  for (int seed = 0; seed < 10; ++seed) {
    const RandomMesh mesh(seed, Levels::leaves, 1);
    const RankOfMesh own(mesh, {});
    Graph step{Exec()};
    step.fill(Halo(Exec(), mesh.layout, mesh.spec), own.some_floats(), own.doubles.pack);
    step.submit();
    ASSERT_EQ(own.difference(RankOfMesh::filled), "") << "seed " << seed;
  }
}

using Marks = MeshField<double, Kokkos::LayoutLeft>;

// A mark is a half, which no start value has.
void mark(const Plan& plan, const Marks& marks) {
  const auto u = marks.pack;
  parallel_for(
      "mark", plan, KOKKOS_LAMBDA(int b, int i, int j, int k) { u[b](i, j, k, 0) += 0.5; });
}

template <class IsMarked>
std::string wrong_mark(const RankOfMesh& own, const std::vector<Plan>& plans,
                       const IsMarked& is_marked) {
  const Marks marks(own.mesh, own.halo, 1);
  for (const Plan& plan : plans) mark(plan, marks);
  return marks.difference([&](int p, const Point& cell, int c) {
    return own.mesh.before(p, cell, c) + (is_marked(p, cell) ? 0.5 : 0);
  });
}

TEST(HaloPlans, VisitEachOfTheirCellsOnceUnderEveryStrategy) {
  const std::vector<std::string> strategies = every_strategy();
  for (int seed = 0; seed < 3 * static_cast<int>(strategies.size()); ++seed) {
    SCOPED_TRACE(seed);
    const std::string& strategy = strategies[seed % strategies.size()];
    const RandomMesh mesh(seed, all_levels[seed / strategies.size()], 2);
    const RanksInProcess ranks(mesh, 2);
    const RankOfMesh& own = ranks.all[0];
    const Halo& halo = own.halo;
    const auto is_own = [&](int p, const Point& cell) { return mesh.axes_beyond(p, cell) == 0; };
    EXPECT_EQ(wrong_mark(own, {halo.cells()}, is_own), "");
    EXPECT_EQ(wrong_mark(own, {halo.interior(), halo.rim().with_strategy(strategy)}, is_own), "");
    EXPECT_EQ(wrong_mark(own, {halo.outside().with_strategy(strategy)},
                         [&](int p, const Point& cell) {
                           bool beyond = false;
                           for (int wall = 0; wall < 6; ++wall)
                             beyond |= mesh.is_beyond_wall(p, cell, wall / 2, wall % 2 * 2 - 1);
                           return beyond && mesh.is_ghost(p, cell);
                         }),
              "");
    const int axis = seed % 3;
    const int side = seed % 2 * 2 - 1;
    EXPECT_EQ(wrong_mark(own, {halo.outside(axis, side)},
                         [&](int p, const Point& cell) {
                           return mesh.is_beyond_wall(p, cell, axis, side) &&
                                  mesh.is_ghost(p, cell);
                         }),
              "");
  }
}

TEST(HaloPlans, TheInteriorNeedsNothingFromTheEnd) {
  std::int64_t ghosts_read = 0;
  for (int seed = 0; seed < 60; ++seed) {
    const RandomMesh mesh(seed, all_levels[seed % 3], 2);
    const RanksInProcess ranks(mesh, 2);
    ranks.begin();
    const RankOfMesh& own = ranks.all[0];
    std::map<int, Box> read;
    for (std::size_t b = 0; b < own.halo.own_boxes().size(); ++b) {
      const int p = own.halo.own_boxes()[b];
      const Box interior = shifted(own.halo.interior().boxes()[b], mesh.view_cells(p).lo);
      const auto& ghosts = mesh.spec.ghosts;
      read[p] = interior.empty() ? interior : grown(interior, {ghosts[0], ghosts[1], ghosts[2]});
    }
    const std::string difference = own.doubles.difference([&](int p, const Point& cell, int c) {
      const bool matters = intersects(read[p], {cell, cell}) && mesh.is_ghost(p, cell);
      ghosts_read += matters ? 1 : 0;
      return matters ? mesh.after_fill(p, cell, c) : any_value;
    });
    EXPECT_EQ(difference, "") << "seed " << seed;
    ranks.end();
  }
  EXPECT_GT(ghosts_read, 100);
}

std::vector<int> cells_by_box(const Plan& plan, int boxes, int& total) {
  const auto count = KOKKOS_LAMBDA(int b, int, int, int, int& sum) { sum += b + 1; };
  const Kokkos::View<int*> counts("counts", boxes);
  Kokkos::deep_copy(counts, -1);
  parallel_reduce_by_box("by box", plan, count, counts);
  parallel_reduce("all", plan, count, total);
  const auto host = on_host(counts);
  return {host.data(), host.data() + boxes};
}

TEST(HaloPlans, ReduceForEachViewAndNotForEachRegion) {
  const Boxes row{{{0, 0, 0}, {3, 2, 0}}, {{4, 0, 0}, {5, 2, 0}}, {{6, 0, 0}, {6, 2, 0}}};
  int total = 0;
  const Halo walled(Exec(), row, {{1, 1, 0}});
  EXPECT_THAT(cells_by_box(walled.outside(), 3, total), testing::ElementsAre(15, 2 * 8, 3 * 9));
  EXPECT_EQ(total, 58);
  EXPECT_THAT(cells_by_box(walled.outside(0, +1), 3, total), testing::ElementsAre(0, 0, 3 * 5));
  EXPECT_THAT(cells_by_box(walled.outside(0, +1).grown(1, 0, 0), 3, total),
              testing::ElementsAre(0, 0, 3 * 15));
}

}  // namespace partita::library_test
