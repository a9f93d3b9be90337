// A triad hides a cell that is done twice, so this kernel counts its visits.
#include "partitions/generators.hpp"
#include "tests/random_layouts.hpp"
#include "tests/support.hpp"
#include "tests/tuned_phases.hpp"

namespace partita::test {
namespace {

struct Visit {
  int* count;
  KOKKOS_FUNCTION void operator=(double /*value*/) const {  // NOLINT: assign() stores through this
    Kokkos::atomic_add(count, 1);
  }
};

struct CountBoxVisits {
  using Tiling = BoxTiling<8>;

  int* counts;
  std::int64_t row;
  std::int64_t plane;

  static CountBoxVisits of(int* first, const Box& box) {
    return {first, box.extent(0), box.extent(0) * box.extent(1)};
  }
  static Extents extents(const Box& box) { return Extents::of(box); }

  template <class Cells>
  KOKKOS_FUNCTION void operator()(const Cells& cells) const {
    cells.assign([&](int i, int j, int k) { return Visit{counts + i + j * row + k * plane}; },
                 [](int, int, int) { return 0.0; });
  }
};

struct CountLineVisits {
  using Tiling = LineTiling<4>;

  int* counts;

  static CountLineVisits of(int* first, const Box& /*box*/) { return {first}; }
  static Extents extents(const Box& box) { return {box.cells()}; }

  template <class Cells>
  KOKKOS_FUNCTION void operator()(const Cells& cells) const {
    cells.assign([&](std::int64_t i) { return Visit{counts + i}; },
                 [](std::int64_t) { return 0.0; });
  }
};

// A spare cell after each box catches overruns.
template <class Body>
void expect_each_cell_once_by(const Layout& layout, const std::string& yaml) {
  const Array<int> counts("counts", layout.cells() + layout.size());
  std::vector<int> expected;
  Program program;
  TaskGraphBuilder graph;
  graph.begin_phase(is_box_tiling<typename Body::Tiling> ? "boxes" : "lines");
  auto& phase = add_tuned_phase<Body>(program, "count");
  for (int p = 0; p < layout.size(); ++p) {
    const Box& box = layout[p].box;
    phase.add_piece(Body::extents(box), Body::of(counts.data() + expected.size(), box));
    phase.end_task();
    graph.add_task(p, box.volume(), {}, {{0, p}});
    expected.insert(expected.end(), box.cells(), 1);
    expected.push_back(0);
  }
  program.graph = std::move(graph).build();
  program.neighbours.resize(layout.size());

  for_each_strategy(yaml, layout, program, [&](const std::string& name, const RunSteps& run) {
    Kokkos::deep_copy(counts, 0);
    run(1);
    EXPECT_TRUE(download(counts) == expected) << name;
  });
}

void expect_each_cell_once(const Layout& layout, const std::string& yaml = "") {
  expect_each_cell_once_by<CountBoxVisits>(layout, yaml);
  expect_each_cell_once_by<CountLineVisits>(layout, yaml);
}

// Twice, since a fused launch of one task needs no table.
Layout two_boxes(const Point& size) {
  return even_grid({2 * size[0], size[1], size[2]}, 3, size, {});
}

TEST(Coverage, SeventyThousandTinyBoxes) {
  expect_each_cell_once(even_grid({140, 100, 40}, 3, {2, 2, 2}, {}));
}

TEST(Coverage, LongThinBoxes) {
  for (const Point& size :
       {Point{2, 131072, 1}, {1, 1, 5'000'000}, {5'000'000, 1, 1}, {33, 600'000, 1}})
    expect_each_cell_once(two_boxes(size));
}

TEST(Coverage, RandomBoxesWithNegativeBounds) {
  for (int seed = 0; seed < 4; ++seed)
    expect_each_cell_once(random_cut({{-200, -30, -20}, {99, -1, 16}}, 3, seed), every_variant);
}

TEST(Coverage, AGivenTeamAndLeague) {
  const std::string team = std::to_string(on_gpu ? 3 * lanes : std::min(2, Space().concurrency()));
  expect_each_cell_once(
      two_boxes({131, 17, 70}),
      "strategies: [separate, fused]\nworkloads: {triad: {shape: {league: 3, team: " + team +
          "}}}");
}

// Stamps the first cell of each plane with the number of planes done before it.
struct StampPlanes {
  using Tiling = BoxTiling<8>;

  int* stamps;
  int* clock;

  struct Stamp {
    int* stamp;
    int* clock;
    KOKKOS_FUNCTION void operator=(bool is_first) const {  // NOLINT: assign() stores through this
      if (is_first) *stamp = Kokkos::atomic_fetch_add(clock, 1);
    }
  };

  template <class Cells>
  KOKKOS_FUNCTION void operator()(const Cells& cells) const {
    cells.assign(
        [&](int, int, int k) {
          return Stamp{stamps + k, clock};
        },
        [](int i, int j, int) { return i == 0 && j == 0; });
  }
};

// One team of one warp or thread takes the chunks in turn.
TEST(Coverage, AFusedLaunchFollowsItsOrder) {
  constexpr int planes = 32;
  const Layout layout = two_boxes({8, 8, planes});
  const Array<int> stamps("stamps", 2 * planes);
  const Array<int> clock("clock", 1);
  Program program;
  TaskGraphBuilder graph;
  graph.begin_phase("boxes");
  auto& phase = add_tuned_phase<StampPlanes>(program, "stamp");
  for (int p = 0; p < 2; ++p) {
    phase.add_piece(Extents::of(layout[p].box),
                    {stamps.data() + std::ptrdiff_t{p} * planes, clock.data()});
    phase.end_task();
    graph.add_task(p, 1, {}, {{0, p}});
  }
  program.graph = std::move(graph).build();

  const std::string yaml =
      "policies: team\n"
      "strategies: [{name: fused, label: tasks, order: tasks}, {name: fused, label: space, order: "
      "space}]\n"
      "workloads: {triad: {shape: {league: 1, team: " +
      std::to_string(lanes) + ", cells: " + (on_gpu ? "8" : "512") + "}}}";
  std::map<std::string, std::vector<int>> found;
  for_each_strategy(yaml, layout, program, [&](const std::string& name, const RunSteps& run) {
    Kokkos::deep_copy(clock, 0);
    run(1);
    const std::vector<int> all = download(stamps);
    found[name] = {all[0], all[16], all[planes], all[planes + 16]};
  });
  EXPECT_THAT(found["tasks/team"], testing::ElementsAre(0, 16, 32, 48));
  EXPECT_THAT(found["space/team"], testing::ElementsAre(0, 32, 16, 48));
}

TEST(Coverage, AForgottenEndTaskIsAnError) {
  const Layout layout = two_boxes({4, 4, 4});
  for (const int ended : {0, 1}) {
    const auto phase = std::make_shared<TunedPhase<CountLineVisits>>("count");
    for (int p = 0; p < 2; ++p) {
      phase->add_piece({64}, {nullptr});
      if (p < ended) phase->end_task();
    }
    ProgramBuilder builder(layout.size());
    builder.add_kernel("count", task_for_each_box(layout), {}, phase);
    const Program program = std::move(builder).finish();
    EXPECT_THAT([&] { Launchers(program, {}); },
                testing::ThrowsMessage<std::logic_error>(testing::HasSubstr("call end_task()")));
  }
}

TEST(Coverage, HugeBoxesAreCutIntoPiecesThatCountIn32Bits) {
  for (const Point& size : {Point{5'000'000'000, 1, 1}, {2000, 2000, 2000}, {1, 70'000, 70'000}}) {
    std::int64_t cells = 0;
    for (const Box& piece : box_pieces(box_of_size(size))) {
      EXPECT_LE(piece.cells(), 1 << 28);
      cells += piece.cells();
    }
    EXPECT_EQ(cells, box_of_size(size).cells());
  }
}

// A GPU's forms hold the values before they store them. They run on a host as well.
TEST(Coverage, AssignKeepsEveryBitOfAWideInteger) {
  constexpr std::int64_t wide = (std::int64_t{1} << 62) + 1;
  std::array<std::int64_t, 2> stored{};
  StridedCells<4>{0, 1}.assign([&](std::int64_t) -> std::int64_t& { return stored[0]; },
                               [](std::int64_t) { return wide; });
  Column<4>{0, 0, 0, 1, 0}.assign([&](int, int, int) -> std::int64_t& { return stored[1]; },
                                  [](int, int, int) { return wide; });
  EXPECT_THAT(stored, testing::Each(wide));
}

}  // namespace
}  // namespace partita::test
