// The way a GPU cuts its work, run on the host for a warp and for a wavefront.
#include <gmock/gmock.h>

#include "miniapp/tuned/tilings.hpp"
#include "partita/launch/cell_tiling.hpp"
#include "partitions/random.hpp"

namespace partita::detail {
namespace {

// These count how often each cell is visited.
struct LineVisits {
  int* counts;

  template <class Cells>
  KOKKOS_FUNCTION void operator()(const Cells& cells) const {
    cells.for_each([this](std::int64_t i) { ++counts[i]; });
  }
};

struct BoxVisits {
  int* counts;
  int sides[3];

  KOKKOS_FUNCTION void add(int i, int j, int k, int component) const {
    const bool inside = i >= 0 && i < sides[0] && j >= 0 && j < sides[1] && k >= 0 && k < sides[2];
    ++counts[inside ? 1 + i + sides[0] * (j + sides[1] * (k + sides[2] * component)) : 0];
  }

  template <int Depth>
  KOKKOS_FUNCTION void operator()(const Column<Depth>& column) const {
    for (int n = 0; n < column.count; ++n) add(column.i, column.j, column.k + n, column.component);
  }

  KOKKOS_FUNCTION void operator()(const SpacedCells& cells) const {
    cells.for_each([this](int i, int j, int k) { add(i + 5, j, k - 3, 0); });
  }
};

template <class Tiling, class Visits>
void visit_whole_warps(const Tiling& tiling, int warp, const Visits& visits) {
  for (std::uint32_t item = 0; item < ceil_div(tiling.items(), warp) * warp; ++item)
    tiling.visit(item, visits);
}

// The first count is of cells outside the box.
template <class Visit>
void expect_one_visit_each(const Point& sides, int components, const Visit& visit) {
  std::vector<int> counts(1 + box_of_size(sides).cells() * components);
  visit(BoxVisits{
      counts.data(),
      {static_cast<int>(sides[0]), static_cast<int>(sides[1]), static_cast<int>(sides[2])}});
  std::vector<int> expected(counts.size(), 1);
  expected[0] = 0;
  EXPECT_TRUE(counts == expected) << testing::PrintToString(sides);
}

template <int Warp>
void expect_tilings_to_cover() {
  Random random(Warp);
  for (int trial = 0; trial < 300; ++trial) {
    const auto side = [&](int most) {
      return random.between(1, random.between(0, 2) == 0 ? 2 : most);
    };
    const Point sides{trial % 10 == 0 ? Warp * side(5) : side(300), side(9), side(20)};
    const auto components = static_cast<int>(random.between(1, 3));
    const std::int64_t grain = random.between(1, 8);

    std::vector<int> line(box_of_size(sides).cells() + 8L * Warp);
    visit_whole_warps(StridedTiling<8, Warp>({box_of_size(sides).cells()}, grain), Warp,
                      LineVisits{line.data()});
    std::vector<int> once(box_of_size(sides).cells(), 1);
    once.resize(line.size());
    EXPECT_TRUE(line == once) << box_of_size(sides).cells() << " cells by " << grain;

    const ColumnTiling<8, 512, Warp> columns(Extents::of(box_of_size(sides), 0, components), grain);
    expect_one_visit_each(sides, components, [&](const BoxVisits& visits) {
      visit_whole_warps(columns, Warp, visits);
    });
    expect_one_visit_each(sides, components, [&](const BoxVisits& visits) {
      for_each_point(box_of_size(columns.grid()), [&](const Point& at) {
        columns.visit(static_cast<int>(at[0]), static_cast<int>(at[1]), at[2], visits);
      });
    });
    expect_one_visit_each(sides, 1, [&](const BoxVisits& visits) {
      const IntBox box{{-5, 0, 3}, {visits.sides[0], visits.sides[1], visits.sides[2]}};
      visit_whole_warps(SpacedTiling(box, Warp), Warp, visits);
    });
  }
}

TEST(GpuTilings, WarpsVisitEachCellOnce) { expect_tilings_to_cover<32>(); }
TEST(GpuTilings, WavefrontsVisitEachCellOnce) { expect_tilings_to_cover<64>(); }

}  // namespace
}  // namespace partita::detail
