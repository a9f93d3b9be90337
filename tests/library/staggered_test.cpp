// Fields on faces, edges and nodes, against a search through all boxes for each index.
#include "tests/library/random_mesh.hpp"
#include "tests/library/ranks.hpp"
#include "tests/library/support.hpp"

namespace partita::library_test {
namespace {

using Staggered = Kokkos::View<double****, Kokkos::LayoutLeft>;

struct StaggeredMesh {
  // A bit of `axes` for each one on whose faces the values lie.
  StaggeredMesh(int seed, int axes) : mesh(seed, Levels::one, rank_count()) {
    for (int axis = 0; axis < mesh.layout.dimensions(); ++axis) extra[axis] = axes >> axis & 1;
  }

  Box indices(int p) const {
    return {mesh.layout[p].box.lo, shifted(mesh.layout[p].box, extra).hi};
  }
  Box frame(int p) const { return {mesh.view_cells(p).lo, shifted(mesh.view_cells(p), extra).hi}; }

  // Two boxes differ on the faces that they share, and one box on the two sides of the domain.
  static double stored(int p, const Point& index, int c) {
    return 1e5 * p + start_value(0, index, c);
  }

  double before(int p, const Point& index, int c) const {
    return intersects(indices(p), {index, index}) ? stored(p, index, c) : untouched;
  }

  double after(int p, const Point& index, int c) const {
    int beyond = 0;
    for (int axis = 0; axis < 3; ++axis)
      beyond += index[axis] < indices(p).lo[axis] || index[axis] > indices(p).hi[axis] ? 1 : 0;
    if (beyond == 0 || (beyond > 1 && !mesh.spec.corners)) return before(p, index, c);
    double sign = 1;
    Point image{};
    for (int axis = 0; axis < 3; ++axis) {
      const auto [inside, is_mirrored] = image_of(axis, index[axis]);
      image[axis] = inside;
      if (is_mirrored && axis == c) sign = -1;
    }
    for (int source = 0; source < mesh.layout.size(); ++source)
      if (const std::optional<Point> held = place_in(source, image))
        return sign * stored(source, *held, c);
    return untouched;
  }

  std::pair<std::int64_t, bool> image_of(int axis, std::int64_t index) const {
    const Box& domain = mesh.dense.domain(0);
    const std::int64_t lo = domain.lo[axis], hi = domain.hi[axis] + extra[axis];
    if (mesh.spec.periodic[axis])
      return {index - floor_div(index - lo, domain.extent(axis)) * domain.extent(axis), false};
    bool is_mirrored = false;
    while (index < lo || index > hi) {
      const Wall wall = mesh.spec.walls[axis][index < lo ? 0 : 1];
      if (wall == Wall::keep) break;
      if (wall == Wall::outflow) return {std::clamp(index, lo, hi), is_mirrored};
      index = index < lo ? 2 * lo - 1 + extra[axis] - index : 2 * hi + 1 - extra[axis] - index;
      is_mirrored = !is_mirrored;
    }
    return {index, is_mirrored};
  }

  std::optional<Point> place_in(int p, Point index) const {
    for (int axis = 0; axis < 3; ++axis)
      if (mesh.spec.periodic[axis] && index[axis] < indices(p).lo[axis])
        index[axis] += mesh.dense.domain(0).extent(axis);
    return intersects(indices(p), {index, index}) ? std::optional(index) : std::nullopt;
  }

  Halo halo() const {
    Halo halo(Exec(), mesh.layout, mesh.spec, on_ranks(mesh.owners));
    for (int axis = 0; axis < 3; ++axis)
      if (extra[axis] != 0) halo = halo.faces(axis);
    return halo;
  }

  std::vector<Staggered> views(const Halo& halo) const {
    std::vector<Staggered> all;
    for (const int p : halo.own_boxes()) {
      const Point n = frame(p).extents();
      const auto host = Kokkos::create_mirror_view(all.emplace_back("u", n[0], n[1], n[2], 3));
      for_each_value(p, host,
                     [&](double& value, const Point& at, int c) { value = before(p, at, c); });
      Kokkos::deep_copy(all.back(), host);
    }
    return all;
  }

  // How many values are not what a fill must leave.
  int wrong_values(const Halo& halo, const std::vector<Staggered>& views) const {
    int wrong = 0;
    for (std::size_t b = 0; b < views.size(); ++b) {
      const int p = halo.own_boxes()[b];
      for_each_value(p, on_host(views[b]), [&](double value, const Point& at, int c) {
        wrong += value == after(p, at, c) ? 0 : 1;
      });
    }
    return wrong;
  }

  template <class Host, class Visit>
  void for_each_value(int p, const Host& host, const Visit& visit) const {
    const Box all = frame(p);
    for (int c = 0; c < 3; ++c)
      for_each_point(all, [&](const Point& at) {
        visit(host.data()[c * all.cells() + offset_in(all, at)], at, c);
      });
  }

  RandomMesh mesh;
  Point extra{};
};

TEST(Staggered, AGhostComesFromTheFirstBoxThatHoldsIt) {
  for (int seed = 0; seed < 140; ++seed) {
    const StaggeredMesh staggered(seed, 1 + seed % 7);
    if (staggered.mesh.layout.size() == 0) continue;
    const Halo halo = staggered.halo();
    const std::vector<Staggered> views = staggered.views(halo);
    halo.fill(with_vector(pack(Exec(), views), 0));
    EXPECT_EQ(staggered.wrong_values(halo, views), 0) << "seed " << seed;
  }
}

void copy_through_gather(const Halo& halo, const Pack<Staggered>& from, const Pack<Staggered>& to,
                         const std::array<int, 3>& ghosts) {
  const Temporary<double> near(3, Over::cells());
  const auto out = to.as_output();
  parallel_for("copy", halo.cells().grown(ghosts, ghosts),
               chain(halo.gather(with_vector(from, 0), near),
                     each_component(
                         3, KOKKOS_LAMBDA(Tile b, int i, int j, int k, int c) {
                           out[b](i, j, k, c) = near[b](i, j, k, c);
                         })));
}

TEST(Staggered, AGatherGivesWhatAFillWould) {
  for (int seed = 200; seed < 240; ++seed) {
    const StaggeredMesh staggered(seed, 1 + seed % 7);
    if (staggered.mesh.layout.size() == 0) continue;
    const Halo halo = staggered.halo();
    const std::vector<Staggered> copies = staggered.views(halo);
    copy_through_gather(halo, pack(Exec(), staggered.views(halo)), pack(Exec(), copies),
                        staggered.mesh.spec.ghosts);
    EXPECT_EQ(staggered.wrong_values(halo, copies), 0) << "seed " << seed;
  }
}

TEST(Staggered, PlansAndFieldsHaveTheLastFaces) {
  const Halo halo(Exec(), Boxes{{{0, 0, 0}, {3, 1, 0}}}, {{1, 1, 0}});
  const Halo nodes = halo.faces(0).faces(1);
  EXPECT_EQ(nodes.cells().boxes(), (Boxes{{{1, 1, 0}, {5, 3, 0}}}));
  EXPECT_EQ(nodes.outside(0, +1).boxes(), (Boxes{{{6, 0, 0}, {6, 4, 0}}}));
  const auto u = nodes.allocate<double>("u", 1);
  EXPECT_EQ(u.views()[0].extent(0), 7U);
  EXPECT_THAT([&] { halo.faces(0).fill(u); },
              throws<std::invalid_argument>("with its ghosts and last faces has 7 x 4 x 1"));
  EXPECT_EQ(watch([&] { halo.faces(0).faces(1).fill(u); }).allocations, 0);
}

TEST(Staggered, WhatItCannotDoIsRefused) {
  const auto refused = throws<std::invalid_argument>;
  Layout mesh(2);
  mesh.add({{0, 0, 0}, {7, 7, 0}});
  const Halo halo(Exec(), mesh, {});
  EXPECT_THAT([&] { halo.faces(3); }, refused("must be 0, 1 or 2"));
  EXPECT_THAT([&] { halo.faces(2); }, refused("no axis 2"));
  EXPECT_THAT([&] { halo.faces(1).faces(1); }, refused("already on the faces"));
  EXPECT_THAT([&] { FluxRegister(halo.faces(0), 1); }, refused("the halo of the cells"));
  const auto u = halo.faces(0).allocate<double>("u", 1);
  EXPECT_THAT([&] { remap(halo.faces(0), u, halo.faces(0), u); }, refused("only fields on cells"));

  mesh.add({{0, 0, 0}, {7, 7, 0}}, 1);
  EXPECT_THAT([&] { Halo(Exec(), mesh, {}).faces(0); }, refused("between levels"));
  HaloSpec apart;
  apart.between_levels = false;
  EXPECT_EQ(Halo(Exec(), mesh, apart).faces(0).cells().boxes().size(), 2U);
}

}  // namespace
}  // namespace partita::library_test
