#include "tests/library/mesh_fields.hpp"
#include "tests/library/ranks.hpp"

namespace partita::library_test {
namespace {

using OldField = MeshField<double, Kokkos::LayoutLeft>;
using NewField = MeshField<double, Kokkos::LayoutRight>;

struct Regrid {
  Regrid(const RandomMesh& before, const RandomMesh& after)
      : old_halo(Exec(), before.layout, before.spec, on_ranks(before.owners)),
        new_halo(Exec(), after.layout, after.spec, on_ranks(after.owners)),
        from(before, old_halo, 4),
        to(after, new_halo, 3) {
    to.set([](int, const Point&, int) { return untouched; });
  }

  void remap() const {
    partita::remap(old_halo, with_vector(components(from.pack, 1, 3), 1), new_halo, to.pack);
  }

  Halo old_halo, new_halo;
  OldField from;
  NewField to;
};

constexpr std::array kinds_of_levels{Levels::leaves, Levels::nested, Levels::whole_leaves};

TEST(Remap, GivesWhatADenseArraySays) {
  for (int seed = 0; seed < 90; ++seed) {
    const RandomMesh before(seed, kinds_of_levels[seed % 3], rank_count());
    const RandomMesh after = before.regridded(kinds_of_levels[seed / 3 % 3]);
    const Regrid regrid(before, after);
    regrid.remap();
    EXPECT_EQ(regrid.to.difference([&](int p, const Point& cell, int c) {
      if (after.axes_beyond(p, cell) > 0) return untouched;
      DenseLevels::Field field = before.field(1 + c, /*first_of_vector=*/1);
      field.averages_covered = true;
      return before.dense.value(field, after.layout[p].level, cell).value_or(untouched);
    }),
              "")
        << "seed " << seed;
    EXPECT_EQ(regrid.from.difference(
                  [&](int p, const Point& cell, int c) { return before.before(p, cell, c); }),
              "")
        << "seed " << seed;
  }
}

TEST(Remap, KeepsTheTotal) {
  for (int seed = 0; seed < 40; ++seed) {
    const RandomMesh before(seed, kinds_of_levels[1 + seed % 2], rank_count(), Holes::none);
    const RandomMesh after = before.regridded(kinds_of_levels[1 + seed / 2 % 2]);
    const Regrid regrid(before, after);
    regrid.remap();
    const double total = sum_over_ranks(regrid.from.total(2));
    EXPECT_NEAR(sum_over_ranks(regrid.to.total(1)), total, 1e-13 * total) << "seed " << seed;
  }
}

// The whole domain on one level, in a few boxes.
RandomMesh one_level(const RandomMesh& like, int level, Prolongation prolongation) {
  RandomMesh mesh = like;
  mesh.spec.prolongation = prolongation;
  mesh.spec.periodic = {};
  mesh.layout = like.layout.subset({});
  for (const Box& box : chop(like.dense.domain(level), {5, 7, 4})) mesh.layout.add(box, level);
  mesh.owners = balanced_owners(mesh.layout, rank_count());
  return mesh;
}

TEST(Prolongation, IsExactForLinearDataAwayFromWalls) {
  int checked = 0;
  for (int seed = 0; seed < 40; ++seed) {
    const RandomMesh like(seed, Levels::leaves, 1);
    const Prolongation limiter = seed % 2 == 0 ? Prolongation::minmod : Prolongation::mc;
    const RandomMesh coarse = one_level(like, 0, limiter), fine = one_level(like, 1, limiter);
    const Point ratios = fine.layout.ratios(1);
    const auto linear = [](const Point& cell, const Point& per_unit) {
      const auto x = [&](int axis) { return (double(cell[axis]) + 0.5) / double(per_unit[axis]); };
      return 1000 + 3 * x(0) - 2 * x(1) + 5 * x(2);
    };
    const Regrid regrid(coarse, fine);
    regrid.from.set([&](int, const Point& cell, int) { return linear(cell, {1, 1, 1}); });
    regrid.remap();
    const Box inner = refined(grown(like.dense.domain(0), -1, like.layout.dimensions()), ratios);
    checked += inner.empty() ? 0 : 1;
    EXPECT_EQ(regrid.to.difference([&](int p, const Point& cell, int) {
      const bool matters = fine.axes_beyond(p, cell) == 0 && intersects(inner, {cell, cell});
      return matters ? linear(cell, ratios) : any_value;
    }),
              "")
        << "seed " << seed;
  }
  EXPECT_GT(checked, 10);
}

TEST(Prolongation, ChildrenAverageToTheirParentAndMcMakesNoNewExtremum) {
  for (int seed = 0; seed < 30; ++seed) {
    const RandomMesh like(seed, Levels::leaves, 1);
    const Prolongation limiter = seed % 2 == 0 ? Prolongation::minmod : Prolongation::mc;
    const RandomMesh coarse = one_level(like, 0, limiter), fine = one_level(like, 1, limiter);
    const Regrid down(coarse, fine);
    down.remap();
    if (limiter == Prolongation::mc)
      down.to.for_each_own([&](int, const Point& cell, double value) {
        const Point parent = coarsened({cell, cell}, fine.layout.ratios(1)).lo;
        bool has_lower = false, has_higher = false;
        for_each_point(grown({parent, parent}, 1, like.layout.dimensions()), [&](const Point& at) {
          const double other = like.dense.domain(0) == hull(like.dense.domain(0), {at, at})
                                   ? start_value(0, at, 1)
                                   : start_value(0, parent, 1);
          has_lower |= other <= value + 1e-9;
          has_higher |= other >= value - 1e-9;
        });
        // Beyond a reflecting wall, this component has other values.
        EXPECT_TRUE((has_lower && has_higher) || coarse.spec.walls[0][0] == Wall::reflect ||
                    coarse.spec.walls[0][1] == Wall::reflect)
            << "seed " << seed;
      });
    const NewField again(coarse, down.old_halo, 3);
    again.reset(0);
    remap(down.new_halo, down.to.pack, down.old_halo, again.pack);
    EXPECT_EQ(again.difference([&](int p, const Point& cell, int c) {
      return coarse.axes_beyond(p, cell) == 0 ? start_value(0, cell, 1 + c) : any_value;
    }),
              "")
        << "seed " << seed;
  }
}

using Line = Kokkos::View<double*>;

Line line_of(const std::vector<double>& values) {
  Line line("line", values.size());
  Kokkos::deep_copy(line,
                    Kokkos::View<const double*, Kokkos::HostSpace>(values.data(), values.size()));
  return line;
}

Halo halo_of_line(std::int64_t cells, std::int64_t ratio, bool periodic = false) {
  Layout layout(1);
  layout.set_ratios(1, {ratio, 1, 1});
  layout.add(box_of_size({cells * ratio, 1, 1}), 1);
  HaloSpec spec;
  spec.ghosts = {};
  spec.periodic[0] = periodic;
  spec.prolongation = Prolongation::minmod;
  return {Exec(), layout, spec};
}

TEST(Remap, TakesLevelsOfOtherRatios) {
  const Line halves = line_of({0, 4, 8, 9}), quarters("quarters", 8);
  remap(halo_of_line(2, 2), pack(Exec(), std::vector{halves}), halo_of_line(2, 4),
        pack(Exec(), std::vector{quarters}));
  const auto found = on_host(quarters);
  EXPECT_THAT(std::vector(found.data(), found.data() + 8),
              testing::ElementsAre(0, 0, 3, 5, 7.75, 8.25, 9, 9));
}

// Slopes wrap around the whole domain, although level 0 has no box and states none.
TEST(Remap, TakesSlopesAcrossPeriodicSidesWithoutACoarsestBox) {
  const Line halves = line_of({4, 8, 12, 0}), quarters("quarters", 8);
  remap(halo_of_line(2, 2, /*periodic=*/true), pack(Exec(), std::vector{halves}),
        halo_of_line(2, 4, /*periodic=*/true), pack(Exec(), std::vector{quarters}));
  const auto found = on_host(quarters);
  EXPECT_THAT(std::vector(found.data(), found.data() + 8),
              testing::ElementsAre(3, 5, 7, 9, 12, 12, 0, 0));
}

TEST(Remap, RefusesWhatDoesNotFitBeforeItWrites) {
  const auto refused = [](const char* words) { return throws<std::invalid_argument>(words); };
  const Line target = line_of({7, 7, 7, 7, 7, 7});
  const auto four = pack(Exec(), std::vector{Line("four", 4)});
  const auto six = pack(Exec(), std::vector{target});
  const Halo halves = halo_of_line(2, 2);
  EXPECT_THAT([&] { remap(halves, four, halo_of_line(3, 2), six); },
              refused("one domain, but on level 0 the old one is (0) to (1)"));
  EXPECT_THAT([&] { remap(halves, four, halo_of_line(2, 3), six); }, refused("ratios do not fit"));
  EXPECT_THAT([&] { remap(halves, four, halo_of_line(2, 4), six); }, refused("has 6 x 1 x 1"));
  EXPECT_THAT([&] { remap(halves, four, halves, four); }, refused("must not share memory"));
  EXPECT_EQ(on_host(target)(2), 7);
  const auto ints = [](int count) {
    return pack(Exec(), std::vector{Kokkos::View<int*>("", count)});
  };
  EXPECT_THAT([&] { remap(halves, ints(4), halo_of_line(2, 4), ints(8)); },
              refused("must be float or double"));
}

}  // namespace
}  // namespace partita::library_test
