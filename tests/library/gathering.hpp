// A random mesh whose ghost cells are read into one value for each cell, after a fill or in a
// gather.
#pragma once

#include "tests/library/mesh_fields.hpp"
#include "tests/library/ranks.hpp"

namespace partita::library_test {

using Doubles = MeshField<double, Kokkos::LayoutLeft>;
using DoublePack = Pack<Doubles::View>;
using Widths = Kokkos::Array<int, 3>;

KOKKOS_INLINE_FUNCTION std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof(bits));
  return bits;
}

// Every bit of every value within reach changes the result.
template <class Source>
struct Digest {
  Source near;
  int components;
  Widths reach;
  OutputPack<Doubles::View> out;

  template <class B>
  KOKKOS_FUNCTION void operator()(B b, int i, int j, int k) const {
    const auto step = [&](int axis) { return reach[axis] > 2 ? reach[axis] : 1; };
    std::uint64_t digest = 0;
    for (int c = 0; c < components; ++c)
      for (int z = -reach[2]; z <= reach[2]; z += step(2))
        for (int y = -reach[1]; y <= reach[1]; y += step(1))
          for (int x = -reach[0]; x <= reach[0]; x += step(0))
            digest = (digest + bits_of(near[b](i + x, j + y, k + z, c))) % 999999937 * 31;
    out[b](i, j, k, 0) = static_cast<double>(digest);
  }
};

struct MixFilled {
  Pack<MeshField<float, Kokkos::LayoutRight>::View> floats;
  DoublePack doubles, to;

  KOKKOS_FUNCTION void operator()(int b, int i, int j, int k) const {
    for (int c = 0; c < 3; ++c)
      to[b](i, j, k, c) = floats[b](1 + c, k, j, i) - doubles[b](i, j, k, c % 2);
  }
};

inline std::vector<double> own_values(const Doubles& field) {
  std::vector<double> values;
  field.for_each_own([&](int, const Point&, double value) { values.push_back(value); });
  return values;
}

class Gathering {
 public:
  explicit Gathering(int seed)
      : mesh_(seed, static_cast<Levels>(seed % 3), rank_count()),
        shape{{2 + seed % 7, 1 + seed % 4, 1 + seed % 5}, 0, 1 + seed % 2} {
    for (int axis = 0; axis < 3; ++axis)
      reach_[axis] = std::max(0, mesh_.spec.ghosts[axis] - (seed % 5 == axis ? 1 : 0));
  }

  Temporary<double> temporary(int components) const {
    return {components, Over::grown(reach_[0], reach_[1], reach_[2])};
  }

  template <class Source>
  Digest<Source> digest(const Source& near, int components, const Doubles& to) const {
    return {near, components, reach_, to.pack.as_output()};
  }

  auto step(const Doubles& to) const {
    const Temporary<double> near = temporary(2);
    return chain(halo.gather(u, near), digest(near, 2, to)).with_shape(shape);
  }

  // These leave the fields as they were before any fill.
  std::vector<double> after_fill() const {
    halo.fill(u);
    return digest_of(u, 2);
  }

  std::vector<double> mixed_after_fill() const {
    halo.fill(rank.some_floats(), u);
    const Doubles mixed(mesh_, halo, 3);
    parallel_for("mix", halo.cells().grown(reach_[0], reach_[1], reach_[2]),
                 MixFilled{rank.floats.pack, u, mixed.pack});
    return digest_of(mixed.pack, 3);
  }

 private:
  std::vector<double> digest_of(const DoublePack& filled, int components) const {
    const Doubles wanted(mesh_, halo, 1);
    parallel_for("digest", halo.cells(), digest(filled, components, wanted));
    rank.reset(1);
    return own_values(wanted);
  }

  RandomMesh mesh_;
  Widths reach_{};

 public:
  TileShape shape;
  RankOfMesh rank{mesh_, on_ranks(mesh_.owners)};
  const Halo& halo = rank.halo;
  const DoublePack& u = rank.doubles.pack;
  Doubles out{mesh_, halo, 1};
};

}  // namespace partita::library_test
