#include "tests/library/exchanges.hpp"
#include "tests/library/mesh_fields.hpp"
#include "tests/library/ranks.hpp"

namespace partita::library_test {
namespace {

using Conserved = MeshField<double, Kokkos::LayoutLeft>;
using ConservedPack = Pack<Conserved::View>;

// The same on both sides of a face that two boxes of one level share, periodic sides included. No
// flux crosses a wall.
struct MadeUpFlux {
  std::int64_t lo[4][3];
  std::int64_t extent[4][3];
  bool periodic[3];

  explicit MadeUpFlux(const RandomMesh& mesh) : lo{}, extent{}, periodic{} {
    for (int axis = 0; axis < 3; ++axis) {
      periodic[axis] = mesh.spec.periodic[axis];
      for (int level = 0; level < mesh.dense.level_count(); ++level) {
        lo[level][axis] = mesh.dense.domain(level).lo[axis];
        extent[level][axis] = mesh.dense.domain(level).extent(axis);
      }
    }
  }

  KOKKOS_FUNCTION double operator()(int level, int axis, std::int64_t i, std::int64_t j,
                                    std::int64_t k, int c) const {
    std::int64_t face[3]{i - lo[level][0], j - lo[level][1], k - lo[level][2]};
    face[axis] %= extent[level][axis];
    if (face[axis] == 0 && !periodic[axis]) return 0;
    const std::int64_t mixed = 37 * face[0] * face[0] + 101 * face[1] + 53 * face[2];
    return static_cast<double>((mixed + 17L * level + 29L * axis + 11L * c) % 97) / 7;
  }
};

struct FindMadeUpFlux {
  MadeUpFlux flux;
  BoxPlaces places;
  int axis;

  KOKKOS_FUNCTION double at(int b, int i, int j, int k, int c) const {
    const BoxPlace& box = places[b];
    return flux(box.level, axis, box.corner[0] + i, box.corner[1] + j, box.corner[2] + k, c);
  }
};

template <class Target>
struct StoreFlux {
  FindMadeUpFlux flux;
  Target f;

  template <class B>
  KOKKOS_FUNCTION void operator()(B b, int i, int j, int k) const {
    for (int c = 0; c < 2; ++c) f[b](i, j, k, c) = flux.at(b, i, j, k, c);
  }
};

struct TakeFlux {
  Temporary<double> f;
  OutputPack<Conserved::View> u;
  BoxPlaces places;
  LevelWeights weights;
  int axis;

  KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k) const {
    for (int c = 0; c < 2; ++c)
      u[b](i, j, k, c) +=
          weights[places[b].level] *
          (f[b](i, j, k, c) - f[b](i + (axis == 0), j + (axis == 1), k + (axis == 2), c));
  }
};

struct Solver {
  Solver(const RandomMesh& mesh, const Distribution& distribution)
      : mesh(mesh), halo(Exec(), mesh.layout, mesh.spec, distribution) {}

  // Any weights will do for the register, but only these conserve.
  std::vector<double> weights(int axis) const {
    std::vector<double> all;
    for (const auto& widths : mesh.layout.cell_widths()) all.push_back(0.3 / widths[axis]);
    return all;
  }

  FindMadeUpFlux flux(int axis) const { return {MadeUpFlux(mesh), halo.places(), axis}; }

  // With nothing to take, it only records.
  auto step(int axis, const LevelWeights& recorded, const std::vector<double>& taken) const {
    const Temporary<double> f(2, Over::faces(axis));
    return chain(compute(f, StoreFlux<Temporary<double>>{flux(axis), f}),
                 fluxes.record(axis, f, recorded),
                 TakeFlux{f, u.pack.as_output(), halo.places(), taken, axis});
  }

  void record_on(const Plan& plan, const TileShape& shape, bool takes = false) const {
    for (int axis = 0; axis < mesh.layout.dimensions(); ++axis)
      parallel_for("step", plan,
                   step(axis, weights(axis), takes ? weights(axis) : zeros).with_shape(shape));
  }

  ConservedPack stored_fluxes(int axis) const {
    std::vector<Conserved::View> views;
    for (const int p : halo.own_boxes()) {
      Point n = mesh.view_cells(p).extents();
      n[axis] += mesh.spec.ghosts[axis] == 0 ? 1 : 0;
      views.emplace_back("f", n[0], n[1], n[2], 2);
    }
    ConservedPack f = pack(Exec(), views);
    parallel_for("flux", halo.cells().faces(axis), StoreFlux<ConservedPack>{flux(axis), f});
    return f;
  }

  double refluxed(int p, const Point& cell, int c) const {
    double value = mesh.before(p, cell, c);
    const int own = mesh.layout[p].level;
    if (mesh.axes_beyond(p, cell) > 0 || mesh.dense.is_covered(own, cell)) return value;
    const MadeUpFlux made_up(mesh);
    for (int axis = 0; axis < mesh.layout.dimensions(); ++axis) {
      const auto passed = [&](int level, const Point& face) {
        return weights(axis)[level] * made_up(level, axis, face[0], face[1], face[2], c);
      };
      for (const int side : {-1, +1}) {
        Point face = cell;
        face[axis] += side > 0 ? 1 : 0;
        if (const auto gain = mesh.dense.gain_of_finer(own, cell, axis, side, passed))
          value += side * passed(own, face) - *gain;
      }
    }
    return value;
  }

  std::string difference() const {
    return u.difference([&](int p, const Point& cell, int c) { return refluxed(p, cell, c); });
  }

  const RandomMesh& mesh;
  Halo halo;
  FluxRegister fluxes{halo, 2};
  Conserved u{mesh, halo, 2};
  std::vector<double> zeros = std::vector<double>(4);
};

RandomMesh aligned_mesh(int seed, Holes holes = Holes::some) {
  return {seed, seed % 2 == 0 ? Levels::nested : Levels::whole_leaves, rank_count(), holes};
}

TEST(FluxRegister, CorrectsAsADenseArraySaysFromPacks) {
  int corrected = 0;
  for (int seed = 0; seed < 60; ++seed) {
    const RandomMesh mesh = aligned_mesh(seed);
    const Solver solver(mesh, on_ranks(mesh.owners));
    for (int axis = 0; axis < mesh.layout.dimensions(); ++axis) {
      std::vector<double> halves = solver.weights(axis);
      for (double& weight : halves) weight /= 2;
      const ConservedPack f = solver.stored_fluxes(axis);
      if (axis == 0) solver.fluxes.add(axis, f, {9, 9, 9, 9});
      if (axis == 0) solver.fluxes.clear();
      solver.fluxes.add(axis, f, halves);
      solver.fluxes.add(axis, f, halves);
    }
    solver.fluxes.reflux(solver.u.pack);
    solver.fluxes.reflux(solver.u.pack);  // of nothing
    EXPECT_EQ(solver.difference(), "") << "seed " << seed;
    solver.u.for_each_own([&](int p, const Point& cell, double value) {
      corrected += value != mesh.before(p, cell, 0) ? 1 : 0;
    });
  }
  EXPECT_GT(sum_over_ranks(corrected), 500);
}

TEST(FluxTasks, CorrectAsTheRegistersOwnCallsDo) {
  for (int seed = 0; seed < 20; ++seed) {
    const RandomMesh mesh = aligned_mesh(seed);
    const Solver solver(mesh, on_ranks(mesh.owners));
    const FluxTasks tasks(solver.fluxes);
    for (int axis = 0; axis < mesh.layout.dimensions(); ++axis) {
      const auto add = tasks.add(axis, solver.stored_fluxes(axis), solver.weights(axis));
      add->launch(Exec(), 0);
      Kokkos::fence();
    }
    run_exchange(tasks.exchange(), seed % 4 < 2);
    tasks.correct(solver.u.pack)->launch(Exec(), 0);
    EXPECT_EQ(solver.difference(), "") << "seed " << seed;
  }
  EXPECT_THAT([] { FluxTasks{FluxRegister()}; }, throws<std::invalid_argument>("without a halo"));
}

TEST(FluxRegister, RecordsEachFaceOnceWhereTilesAndPlansMeet) {
  const std::vector<std::string> strategies = every_strategy();
  for (int seed = 0; seed < 78; ++seed) {
    const RandomMesh mesh = aligned_mesh(seed);
    const Solver solver(mesh, on_ranks(mesh.owners));
    const std::string strategy = seed % 3 == 0 ? strategies[seed / 3 % strategies.size()] : "fused";
    const TileShape shape{{1 + seed % 3, 1 + seed % 4, 1 + seed % 5}, 0, 1 + seed % 2};
    for (const Plan& plan : {solver.halo.interior(), solver.halo.rim()})
      solver.record_on(plan.with_strategy(strategy), shape);
    solver.fluxes.reflux(solver.u.pack);
    EXPECT_EQ(solver.difference(), "") << "seed " << seed << " under " << strategy;
  }
}

TEST(FluxRegister, KeepsTheTotalAndGivesTheSameBitsOnAnyRanks) {
  for (int seed = 0; seed < 40; ++seed) {
    const RandomMesh mesh = aligned_mesh(seed, Holes::none);
    const Solver shared(mesh, on_ranks(mesh.owners)), alone(mesh, {});
    const double total = alone.u.total(0);
    for (const Solver* solver : {&shared, &alone}) {
      solver->record_on(solver->halo.cells(), {}, /*takes=*/true);
      solver->fluxes.reflux(solver->u.pack);
    }
    EXPECT_NEAR(alone.u.total(0), total, 1e-14 * total) << "seed " << seed;
    std::map<std::pair<int, Point>, double> wanted;
    alone.u.for_each_own([&](int p, const Point& cell, double value) {
      wanted[{p, cell}] = value;
    });
    int differing = 0;
    shared.u.for_each_own([&](int p, const Point& cell, double value) {
      differing += value != wanted[{p, cell}] ? 1 : 0;
    });
    EXPECT_EQ(differing, 0) << "seed " << seed;
  }
}

TEST(FluxRegister, IsReplayedByAGraphWithWeightsFromAView) {
  for (int seed = 0; seed < 12; ++seed) {
    const RandomMesh mesh = aligned_mesh(seed);
    const Solver solver(mesh, {});
    const Kokkos::View<double> factor("factor");
    std::vector<Kokkos::View<double*>> weights;
    Graph step{Exec()};
    for (int axis = 0; axis < mesh.layout.dimensions(); ++axis) {
      const LevelWeights later = LevelWeights(weights.emplace_back("weights", 4)).times(factor);
      if (seed / 2 % 2 == 0)
        step.parallel_for("step", solver.halo.cells(), solver.step(axis, later, solver.zeros));
      else
        step.add(solver.fluxes, axis, solver.stored_fluxes(axis), later);
    }
    step.reflux(solver.fluxes, solver.u.pack);
    for (int axis = 0; axis < mesh.layout.dimensions(); ++axis)
      for (int level = 0; level < mesh.layout.level_count(); ++level)
        Kokkos::deep_copy(Kokkos::subview(weights[axis], level), solver.weights(axis)[level]);
    Kokkos::deep_copy(factor, 0.5);
    step.submit();
    step.submit();
    EXPECT_EQ(solver.difference(), "") << "seed " << seed;
  }
}

TEST(FluxRegister, IsPutBackByCompare) {
  RandomMesh mesh(0, Levels::one, 1);
  const Box domain = box_of_size({6, 5, 1});
  mesh.spec = {{1, 1, 0}, true, {}, domain};
  mesh.layout = Layout(2);
  mesh.layout.add(domain);
  mesh.layout.add({{2, 2, 0}, {7, 5, 0}}, 1);
  mesh.dense = {mesh.layout, mesh.spec, domain, 2};
  const Solver solver(mesh, {});
  solver.record_on(solver.halo.cells(), {});
  const CompareResult result =
      compare("step", solver.halo.cells(), solver.step(0, solver.weights(0), solver.weights(0)));
  for (const auto& row : result.rows)
    EXPECT_THAT(row.skipped, testing::Not(testing::HasSubstr("View")));
  solver.fluxes.reflux(solver.u.pack);
  EXPECT_EQ(solver.difference(), "");
  EXPECT_NE(
      solver.u.difference([&](int p, const Point& cell, int c) { return mesh.before(p, cell, c); }),
      "");
}

TEST(FluxRegister, RefusesWhatDoesNotFit) {
  const auto refused = [](const char* words) { return throws<std::invalid_argument>(words); };
  const auto halo_with_patch_from = [](std::int64_t first) {
    Layout layout(1);
    layout.add({{0, 0, 0}, {3, 0, 0}});
    layout.add({{first, 0, 0}, {first + 3, 0, 0}}, 1);
    return Halo(Exec(), layout, {{0, 0, 0}});
  };
  EXPECT_THAT([&] { FluxRegister(halo_with_patch_from(1), 1); },
              refused("box (1) to (4) (number 1) does not cover whole coarse cells at ratio 2"));
  const Halo halo = halo_with_patch_from(2);
  EXPECT_THAT([&] { FluxRegister(halo, 0); }, refused("not 0"));
  const FluxRegister fluxes(halo, 1);
  using Line = Kokkos::View<double*>;
  const auto cells = pack(Exec(), std::vector(2, Line("", 4)));
  const auto faces = pack(Exec(), std::vector(2, Line("", 5)));
  EXPECT_THAT([&] { fluxes.add(0, cells, {1, 2}); }, refused("last face needs a ghost cell"));
  EXPECT_THAT([&] { fluxes.add(1, faces, {1, 2}); }, refused("no axis 1"));
  EXPECT_THAT([&] { fluxes.add(0, faces, {1}); }, refused("2 levels, but there are weights for 1"));
  EXPECT_THAT([&] { FluxRegister(halo, 3).reflux(cells); }, refused("register has 3 components"));
  EXPECT_THAT([&] { fluxes.reflux(pack(Exec(), std::vector(2, Kokkos::View<int*>("", 4)))); },
              refused("float or double"));
  EXPECT_THAT(
      [&] {
        fluxes.record(0, Temporary<double>(2, Over::faces(0)), {1, 2});
      },
      refused("but the field has 2"));

  const RandomMesh mesh = aligned_mesh(1);
  const Solver solver(mesh, {});
  const Plan foreign(Exec(), Boxes(mesh.layout.size(), box_of_size({1, 1, 1})));
  EXPECT_THAT([&] { solver.record_on(foreign, {}); }, refused("a plan of the register's halo"));
}

}  // namespace
}  // namespace partita::library_test
