// Prolongation and flux correction together: beside AMReX, and in a solver.
#include <fstream>

#include "tests/library/support.hpp"

namespace partita::library_test {
namespace {

using LevelView = Kokkos::View<double***, Kokkos::LayoutLeft>;
using LevelField = Pack<LevelView>;

std::vector<LevelView> views_on(const Layout& mesh, int ghosts) {
  std::vector<LevelView> views;
  for (const Partition& one : mesh.partitions()) {
    const Point n = grown(one.box, ghosts, mesh.dimensions()).extents();
    views.emplace_back("u", n[0], n[1], n[2]);
  }
  return views;
}

// benchmarks/amrex_levels.cpp lists the boxes, and then each array on them, ghost cells included.
TEST(Levels, ProlongAndRefluxAsAmrexDoes) {
  std::ifstream listed("tests/data/amrex/levels.txt");
  int count = 0;
  listed >> count;
  Layout mesh(3);
  mesh.set_ratios(1, {2, 4, 2});
  for (int level = 0; mesh.size() < count;) {
    Box box;
    listed >> level >> box.lo[0] >> box.lo[1] >> box.lo[2] >> box.hi[0] >> box.hi[1] >> box.hi[2];
    mesh.add(box, level);
  }
  const auto next_array = [&] {
    std::vector<LevelView> views = views_on(mesh, 1);
    for (const LevelView& view : views) {
      const auto host = Kokkos::create_mirror_view(view);
      for (std::size_t n = 0; n < host.size(); ++n) listed >> host.data()[n];
      Kokkos::deep_copy(view, host);
    }
    return views;
  };
  const std::vector<LevelView> u = next_array();
  const auto expect_next_array = [&] {
    const std::vector<LevelView> wanted = next_array();
    ASSERT_TRUE(listed.good());
    double error = 0;
    for (int b = 0; b < count; ++b) {
      const auto ours = on_host(u[b]), theirs = on_host(wanted[b]);
      for (std::size_t n = 0; n < ours.size(); ++n)
        error = std::max(error, std::abs(ours.data()[n] - theirs.data()[n]));
    }
    EXPECT_LT(error, 1e-10);
  };

  HaloSpec spec;
  spec.periodic = {true, true, true};
  spec.prolongation = Prolongation::mc;
  const Halo halo(Exec(), mesh, spec);
  halo.fill(pack(Exec(), u));
  expect_next_array();

  const FluxRegister fluxes(halo, 1);
  for (int axis = 0; axis < 3; ++axis)
    fluxes.add(axis, pack(Exec(), next_array()), {0.5, 0.5 * double(mesh.ratios(1)[axis])});
  fluxes.reflux(pack(Exec(), u));
  expect_next_array();
}

// A wave that moves along the diagonal of a periodic square, whose middle is twice as fine.
struct Advection {
  static constexpr double two_pi = 6.283185307179586;

  KOKKOS_FUNCTION double exact(int b, int i, int j, double time) const {
    const double width = 1.0 / (cells << places[b].level);
    const double x = (double(places[b].corner[0] + i) + 0.5) * width - time;
    const double y = (double(places[b].corner[1] + j) + 0.5) * width - time;
    return 2 + sin(two_pi * x) * sin(two_pi * y);
  }

  BoxPlaces places;
  int cells;
};

template <int Axis>
struct UpwindFlux {
  LevelField u;
  Temporary<double> f;

  KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k) const {
    const auto at = [&](int n) { return u[b](i + n * (1 - Axis), j + n * Axis, k); };
    f[b](i, j, k) = at(-1) + (at(0) - at(-2)) / 4;
  }
};

// next = kept next + (1 - kept) (u + dt D(u))
void advect(const Halo& halo, const FluxRegister& fluxes, double courant, double kept,
            const LevelField& u, const LevelField& next) {
  const Temporary<double> fx(1, Over::faces(0)), fy(1, Over::faces(1));
  const LevelWeights weights{(1 - kept) * courant, (1 - kept) * courant * 2};
  const BoxPlaces places = halo.places();
  const auto out = next.as_output();
  halo.fill(u);
  parallel_for("stage", halo.cells(),
               chain(
                   compute(fx, UpwindFlux<0>{u, fx}), fluxes.record(0, fx, weights),
                   compute(fy, UpwindFlux<1>{u, fy}), fluxes.record(1, fy, weights),
                   KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
                     const double net =
                         fx[b](i, j, k) - fx[b](i + 1, j, k) + fy[b](i, j, k) - fy[b](i, j + 1, k);
                     out[b](i, j, k) = kept * next[b](i, j, k) + (1 - kept) * u[b](i, j, k) +
                                       weights[places[b].level] * net;
                   }));
  fluxes.reflux(next);
}

// The mean error, and the drift of the total.
std::pair<double, double> advection_errors(int cells) {
  Layout roots(2);
  for (const Box& box : chop(box_of_size({cells, cells, 1}), {cells / 4, cells / 4, 1}))
    roots.add(box);
  const Layout mesh = adapt(roots, {0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 0, 0, 0});
  HaloSpec spec{{2, 2, 0}};
  spec.periodic = {true, true, false};
  spec.prolongation = Prolongation::minmod;
  const Halo halo(Exec(), mesh, spec);
  const FluxRegister fluxes(halo, 1);
  const LevelField u = pack(Exec(), views_on(mesh, 2)), midway = pack(Exec(), views_on(mesh, 2));
  const Advection wave{halo.places(), cells};
  parallel_for(
      "start", halo.cells(),
      KOKKOS_LAMBDA(int b, int i, int j, int k) { u[b](i, j, k) = wave.exact(b, i, j, 0); });
  for (int step = 0; step < 2 * cells; ++step) {
    advect(halo, fluxes, 0.2, 0, u, midway);
    advect(halo, fluxes, 0.2, 0.5, midway, u);
  }
  std::array<double, 2> sums{};
  for (const int is_total : {0, 1})
    parallel_reduce(
        "sum", halo.cells(),
        KOKKOS_LAMBDA(int b, int i, int j, int k, double& sum) {
          const double side = cells << wave.places[b].level;
          sum += fabs(u[b](i, j, k) - (1 - is_total) * wave.exact(b, i, j, 0.4)) / (side * side);
        },
        sums[is_total]);
  return {sums[0], sums[1] / 2 - 1};
}

TEST(Levels, AdvectionIsOfSecondOrderAndKeepsItsMass) {
  const auto [coarse_error, coarse_drift] = advection_errors(32);
  const auto [fine_error, fine_drift] = advection_errors(64);
  EXPECT_GT(std::log2(coarse_error / fine_error), 1.85);
  EXPECT_LT(std::max(std::abs(coarse_drift), std::abs(fine_drift)), 1e-14);
  RecordProperty("order", std::to_string(std::log2(coarse_error / fine_error)));
  RecordProperty("drift in 1e-16", std::to_string(1e16 * fine_drift));
}

TEST(Levels, ADomainThatIsStatedOnAFinerLevelHoldsOnTheCoarserOnes) {
  Layout mesh(1);
  mesh.add({{0, 0, 0}, {3, 0, 0}});
  mesh.add({{8, 0, 0}, {11, 0, 0}}, 1);
  mesh.level(1).domain = box_of_size({16, 1, 1});
  const std::vector<LevelView> views = views_on(mesh, 1);
  Kokkos::deep_copy(views[0], 5);
  Kokkos::deep_copy(views[1], 7);
  Halo(Exec(), mesh, {{1, 0, 0}, true, {true, false, false}}).fill(pack(Exec(), views));
  EXPECT_EQ(on_host(views[0])(5, 0, 0), 7);
  EXPECT_EQ(on_host(views[0])(0, 0, 0), 5);  // it wraps into a hole
}

TEST(Levels, WeightsMayBeAnyList) {
  const double plain[]{0.5, 1};
  EXPECT_EQ(LevelWeights(plain)[1], 1);
  EXPECT_EQ(LevelWeights(std::array{0.5F, 1.F, 2.F}).size(), 3);
  EXPECT_THAT([] { LevelWeights(std::vector<double>(33)); }, throws<std::length_error>("32"));
}

TEST(Levels, OnlyFloatsAndDoublesHaveSlopes) {
  Layout mesh(1);
  mesh.add({{0, 0, 0}, {3, 0, 0}});
  mesh.add({{2, 0, 0}, {5, 0, 0}}, 1);
  HaloSpec spec;
  spec.prolongation = Prolongation::mc;
  const Halo halo(Exec(), mesh, spec);
  EXPECT_THAT([&] { halo.fill(pack(Exec(), std::vector(2, Kokkos::View<int*>("", 6)))); },
              throws<std::invalid_argument>("must be float or double"));
  const auto line = pack(Exec(), std::vector(2, Kokkos::View<double*>("", 6)));
  EXPECT_THAT([&] { halo.fill(with_vector(line, 1)); },
              throws<std::invalid_argument>("no vector of 1 from number 1"));
}

}  // namespace
}  // namespace partita::library_test
