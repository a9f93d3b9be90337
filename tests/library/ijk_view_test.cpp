// This is built into a program for each PARTITA_IJK_VIEW that changes the loops' order. Whatever
// that is, everything must stay in the program's own indices.
#include "tests/library/mesh_fields.hpp"

namespace partita::library_test {
namespace {

using Cube = Kokkos::View<double***>;

KOKKOS_INLINE_FUNCTION double code_of(int i, int j, int k) { return i + 100 * j + 10000 * k; }

const Boxes uneven{{{2, 1, 3}, {6, 9, 5}}, {{2, 1, 3}, {4, 3, 9}}};

Pack<Cube> cubes() { return pack(Exec(), std::vector{Cube("a", 9, 12, 12), Cube("b", 9, 12, 12)}); }

// expected(i, j, k) inside the boxes, and 0 outside.
template <class Expected>
int wrong_values(const Pack<Cube>& u, const Boxes& boxes, const Expected& expected) {
  int wrong = 0;
  for (int b = 0; b < u.size(); ++b) {
    const auto host = on_host(u.views()[b]);
    for_each_point(box_of_size({9, 12, 12}), [&](const Point& at) {
      const auto [i, j, k] = at;
      wrong += host(i, j, k) == (intersects(boxes[b], {at, at}) ? expected(i, j, k) : 0) ? 0 : 1;
    });
  }
  return wrong;
}

void write_codes(const Plan& plan, const Pack<Cube>& u) {
  parallel_for(
      "codes", plan,
      KOKKOS_LAMBDA(int b, int i, int j, int k) { u[b](i, j, k) += code_of(i, j, k); });
}

std::array<int, 2> last_i_and_k(const Plan& plan) {
  int last_i = 0, last_k = 0;
  parallel_reduce("last", plan,
                  each_component(
                      2,
                      KOKKOS_LAMBDA(int, int i, int, int k, int, int& along_i, int& along_k) {
                        along_i = i > along_i ? i : along_i;
                        along_k = k > along_k ? k : along_k;
                      }),
                  Kokkos::Max<int>(last_i), Kokkos::Max<int>(last_k));
  return {last_i, last_k};
}

TEST(IjkView, APlanKeepsTheProgramsAxes) {
  const Plan plan = Plan(Exec(), uneven).grown({1, 0, 0}, {0, 0, 1}).faces(1);
  const Boxes expected{{{1, 1, 3}, {6, 10, 6}}, {{1, 1, 3}, {4, 4, 10}}};
  EXPECT_EQ(plan.with_strategy("unchained").boxes(), expected);
  const Pack<Cube> u = cubes();
  write_codes(plan, u);
  EXPECT_EQ(wrong_values(u, expected, code_of), 0);
  EXPECT_EQ(last_i_and_k(plan), (std::array{6, 10}));
}

void write_turns(const Plan& plan, const Pack<Cube>& u) {
  const Kokkos::View<int> calls("calls");
  parallel_for(
      "turns", plan, KOKKOS_LAMBDA(int b, int i, int j, int k) {
        u[b](i, j, k) = Kokkos::atomic_fetch_add(&calls(), 1);
      });
}

TEST(IjkView, TheInnerLoopIsAlongTheFastestAxis) {
  if (detail::on_gpu) GTEST_SKIP() << "a GPU's calls have no order";
  const Pack<Cube> u = cubes();
  write_turns(Plan(Exec(), Boxes{box_of_size({3, 3, 3})}), u);
  const bool is_j = PARTITA_IJK_VIEW::rank == 2;
  EXPECT_EQ(on_host(u.views()[0])(0, is_j ? 1 : 0, is_j ? 0 : 1), 1);
}

void add_neighbours(const Plan& plan, const Pack<Cube>& u) {
  const Temporary<double> code(1, Over::grown({2, 0, 0}, {0, 0, 0}).faces(2));
  const auto out = u.as_output();
  parallel_for("neighbours", plan,
               chain(
                   compute(
                       code, KOKKOS_LAMBDA(Tile b, int i, int j,
                                           int k) { code[b](i, j, k) = code_of(i, j, k); }),
                   KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
                     out[b](i, j, k) = code[b](i - 2, j, k) + code.as_bckji(b)(b, k + 1, j, i);
                   })
                   .with_shape({{4, 3, 2}}));
}

TEST(IjkView, AChainKeepsTheProgramsAxes) {
  for (const char* strategy : {"fused", "unchained"}) {
    const Pack<Cube> u = cubes();
    add_neighbours(Plan(Exec(), uneven, strategy), u);
    EXPECT_EQ(wrong_values(
                  u, uneven,
                  [](int i, int j, int k) { return code_of(i - 2, j, k) + code_of(i, j, k + 1); }),
              0)
        << strategy;
  }
}

TEST(IjkView, AFillKeepsTheProgramsAxes) {
  for (int seed = 0; seed < 60; ++seed) {
    const RandomMesh mesh(seed, static_cast<Levels>(seed % 3), 1);
    if (mesh.layout.size() == 0) continue;
    const RankOfMesh rank(mesh, {});
    rank.halo.fill(rank.some_floats(), rank.doubles.pack);
    EXPECT_EQ(rank.difference(RankOfMesh::filled), "") << "seed " << seed;
  }
}

// A step of upwind advection along i, with its fluxes corrected.
template <class Field>
void advect(const Halo& halo, const Field& u, const Field& v, const std::vector<double>& weights) {
  const FluxRegister fluxes(halo, 1);
  const Temporary<double> near(1, Over::grown(1, 0, 0)), flux(1, Over::faces(0));
  const auto next = v.as_output();
  const BoxPlaces places = halo.places();
  const double coarse = weights[0], fine = weights[1];
  parallel_for("advect", halo.cells(),
               chain(
                   halo.gather(u, near),
                   compute(
                       flux, KOKKOS_LAMBDA(Tile b, int i, int j,
                                           int k) { flux[b](i, j, k) = near[b](i - 1, j, k); }),
                   fluxes.record(0, flux, weights), KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
                     next[b](i, j, k, 0) =
                         near[b](i, j, k) + (places[b].level == 0 ? coarse : fine) *
                                                (flux[b](i, j, k) - flux[b](i + 1, j, k));
                   }));
  fluxes.reflux(v);
}

// Each level's values are its index along i, squared.
template <class Field>
void start(const Halo& halo, const Field& u) {
  const BoxPlaces places = halo.places();
  parallel_for(
      "start", halo.cells(), KOKKOS_LAMBDA(int b, int i, int j, int k) {
        const auto index = static_cast<double>(places[b].corner[0] + i);
        u[b](i, j, k, 0) = index * index;
      });
}

template <class Field>
double mass(const Halo& halo, const Field& u) {
  const BoxPlaces places = halo.places();
  double sum = 0;
  parallel_reduce(
      "mass", halo.cells(),
      KOKKOS_LAMBDA(int b, int i, int j, int k, double& own) {
        own += u[b](i, j, k, 0) / (places[b].level == 0 ? 1 : 8);
      },
      sum);
  return sum;
}

TEST(IjkView, AStepAcrossLevelsConserves) {
  Layout mesh(3);
  mesh.add({{0, 0, 0}, {3, 2, 4}});
  mesh.add({{8, 0, 0}, {11, 5, 9}}, 1);
  const Halo halo(Exec(), mesh, {{1, 2, 0}, true, {true, false, false}});
  const auto u = halo.allocate<double>("u", 1), v = halo.allocate<double>("v", 1);
  EXPECT_EQ(u.views()[0].stride(PARTITA_IJK_VIEW::rank - 1), 1U);
  EXPECT_EQ(halo.outside(1, -1).boxes()[0], (Box{{0, 0, 0}, {5, 1, 4}}));
  start(halo, u);
  const double expected = 15 * (1 + 4 + 9) + 60 * (64 + 81 + 100 + 121) / 8.0;
  EXPECT_EQ(mass(halo, u), expected);
  advect(halo, u, v, {0.125, 0.25});
  EXPECT_EQ(mass(halo, v), expected);
}

TEST(IjkView, FacesAndMessagesKeepTheProgramsAxes) {
  const Halo halo(Exec(), Boxes{box_of_size({2, 3, 4})}, {});
  EXPECT_EQ(halo.faces(0).cells().boxes(), (Boxes{{{1, 1, 1}, {3, 3, 4}}}));
  EXPECT_THAT(
      [&] { halo.fill(pack(Exec(), std::vector{Cube("u", 6, 5, 4)})); },
      throws<std::invalid_argument>(
          "has 6 x 5 x 4 cells along i, j and k, but the box with its ghosts has 4 x 5 x 6"));
  Layout askew(3);
  askew.add(box_of_size({4, 4, 4}));
  askew.add({{1, 0, 0}, {3, 1, 5}}, 1);
  EXPECT_THAT([&] { FluxRegister(Halo(Exec(), askew, {}), 1); },
              throws<std::invalid_argument>("box (1,0,0) to (3,1,5) (number 1) does not cover"));
  const Plan of_another_file(Exec(), uneven, "fused", {});
  EXPECT_THAT([&] { write_codes(of_another_file, cubes()); },
              throws<std::invalid_argument>("another PARTITA_IJK_VIEW"));
}

}  // namespace
}  // namespace partita::library_test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
