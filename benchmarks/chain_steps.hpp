// The steps that partita-chain-benchmark times. Each reads `u`, ghost cells included, and writes
// `v`.
#pragma once

#include "miniapp/workloads/euler/physics.hpp"
#include "partita/partita.hpp"
#include "partita/tuned_kernels.hpp"

namespace chain_steps {

using partita::chain, partita::compute, partita::each_component, partita::independent;
using partita::Over, partita::Temporary, partita::Tile;

template <class T>
using Field = partita::Pack<Kokkos::View<T****, Kokkos::LayoutLeft, Kokkos::MemoryUnmanaged>>;

// nvcc lets no function return a lambda, so a step hands its chain to this.
struct Launch {
  partita::Plan plan;
  std::vector<int>* tile = nullptr;  // where to put the shape that the chain takes

  template <class Chain>
  void operator()(const Chain& step) const {
    partita::parallel_for("step", plan, step);
    if (tile != nullptr) *tile = partita::ChainTasks("step", plan, step).shape().tile;
  }
};

// Primitives over two ghosts, three fluxes and an update.
struct Gas {
  using Real = double;
  static constexpr int dimensions = 3, ghosts = 2, components = 5;

  template <int Axis>
  struct Flux {
    Temporary<double> w, f;

    KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k) const {
      partita::euler::store(partita::euler::flux_into(w[b], i, j, k, Axis), f[b], i, j, k, Axis);
    }
  };

  static void step(const Launch& launch, const Field<double>& u, const Field<double>& v) {
    using namespace partita::euler;
    const Temporary<double> w(5, Over::grown(2));
    const Temporary<double> fx(5, Over::faces(0)), fy(5, Over::faces(1)), fz(5, Over::faces(2));
    const auto next = v.as_output();
    launch(chain(
        compute(
            w, KOKKOS_LAMBDA(Tile b, int i, int j,
                             int k) { store(primitive(load(u[b], i, j, k)), w[b], i, j, k); }),
        compute(fx, Flux<0>{w, fx}), compute(fy, Flux<1>{w, fy}), compute(fz, Flux<2>{w, fz}),
        independent(KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
          const State net = (load(fx[b], i, j, k) - load(fx[b], i + 1, j, k)) +
                            (load(fy[b], i, j, k) - load(fy[b], i, j + 1, k)) +
                            (load(fz[b], i, j, k) - load(fz[b], i, j, k + 1));
          const State old = load(u[b], i, j, k);
          store(state_of([&](int c) { return old[c] + 0.05 * net[c]; }), next[b], i, j, k);
        })));
  }
};

template <class View>
KOKKOS_FORCEINLINE_FUNCTION auto sum_around(const View& u, int i, int j, int k, int c = 0,
                                            int n = 1) {
  return u(i - n, j, k, c) + u(i + n, j, k, c) + u(i, j - n, k, c) + u(i, j + n, k, c) +
         u(i, j, k - n, c) + u(i, j, k + n, c);
}

// A Laplacian over one ghost, three limited fluxes and an update.
struct Diffusion {
  using Real = double;
  static constexpr int dimensions = 3, ghosts = 2, components = 1;

  template <int Axis>
  struct Flux {
    Field<double> u;
    Temporary<double> laplacian, f;

    KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k) const {
      constexpr int di = Axis == 0, dj = Axis == 1, dk = Axis == 2;
      const double across = laplacian[b](i, j, k) - laplacian[b](i - di, j - dj, k - dk);
      f[b](i, j, k) =
          across * (u[b](i, j, k, 0) - u[b](i - di, j - dj, k - dk, 0)) > 0 ? 0 : across;
    }
  };

  static void step(const Launch& launch, const Field<double>& u, const Field<double>& v) {
    const Temporary<double> laplacian(1, Over::grown(1));
    const Temporary<double> fx(1, Over::faces(0)), fy(1, Over::faces(1)), fz(1, Over::faces(2));
    const auto next = v.as_output();
    launch(chain(compute(
                     laplacian,
                     KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
                       laplacian[b](i, j, k) = 6 * u[b](i, j, k, 0) - sum_around(u[b], i, j, k);
                     }),
                 compute(fx, Flux<0>{u, laplacian, fx}), compute(fy, Flux<1>{u, laplacian, fy}),
                 compute(fz, Flux<2>{u, laplacian, fz}),
                 independent(KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
                   next[b](i, j, k, 0) =
                       u[b](i, j, k, 0) -
                       0.01 * (fx[b](i + 1, j, k) - fx[b](i, j, k) + fy[b](i, j + 1, k) -
                               fy[b](i, j, k) + fz[b](i, j, k + 1) - fz[b](i, j, k));
                 })));
  }
};

// The gas on a 2-D mesh.
struct FlatGas {
  using Real = double;
  static constexpr int dimensions = 2, ghosts = 2, components = 5;

  static void step(const Launch& launch, const Field<double>& u, const Field<double>& v) {
    using namespace partita::euler;
    const Temporary<double> w(5, Over::grown(2, 2, 0)), fx(5, Over::faces(0)),
        fy(5, Over::faces(1));
    const auto next = v.as_output();
    launch(chain(
        compute(
            w, KOKKOS_LAMBDA(Tile b, int i, int j,
                             int k) { store(primitive(load(u[b], i, j, k)), w[b], i, j, k); }),
        compute(fx, Gas::Flux<0>{w, fx}), compute(fy, Gas::Flux<1>{w, fy}),
        independent(KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
          const State net = (load(fx[b], i, j, k) - load(fx[b], i + 1, j, k)) +
                            (load(fy[b], i, j, k) - load(fy[b], i, j + 1, k));
          const State old = load(u[b], i, j, k);
          store(state_of([&](int c) { return old[c] + 0.05 * net[c]; }), next[b], i, j, k);
        })));
  }
};

// 25 components over three ghosts, which fit in no GPU's tile.
struct Wide {
  using Real = double;
  static constexpr int dimensions = 3, ghosts = 3, components = 25;

  static void step(const Launch& launch, const Field<double>& u, const Field<double>& v) {
    const Temporary<double> square(components, Over::grown(3));
    const auto next = v.as_output();
    launch(chain(compute(square, each_component(
                                     components,
                                     KOKKOS_LAMBDA(Tile b, int i, int j, int k, int c) {
                                       square[b](i, j, k, c) = u[b](i, j, k, c) * u[b](i, j, k, c);
                                     })),
                 independent(each_component(
                     components, KOKKOS_LAMBDA(Tile b, int i, int j, int k, int c) {
                       next[b](i, j, k, c) =
                           sum_around(square[b], i, j, k, c, 3) - sum_around(square[b], i, j, k, c);
                     }))));
  }
};

// The library's choice of shapes was fitted to the steps above, and not to the two below.

// Three sweeps of a Jacobi smoother, in single precision.
struct Smoother {
  using Real = float;
  static constexpr int dimensions = 3, ghosts = 3, components = 1;

  template <class View>
  KOKKOS_FORCEINLINE_FUNCTION static float smoothed(const View& u, int i, int j, int k) {
    return 0.25F * u(i, j, k, 0) + 0.125F * sum_around(u, i, j, k);
  }

  static void step(const Launch& launch, const Field<float>& u, const Field<float>& v) {
    const Temporary<float> once(1, Over::grown(2)), twice(1, Over::grown(1));
    const auto next = v.as_output();
    launch(
        chain(compute(
                  once, KOKKOS_LAMBDA(Tile b, int i, int j,
                                      int k) { once[b](i, j, k) = smoothed(u[b], i, j, k); }),
              compute(
                  twice, KOKKOS_LAMBDA(Tile b, int i, int j,
                                       int k) { twice[b](i, j, k) = smoothed(once[b], i, j, k); }),
              independent(KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
                next[b](i, j, k, 0) = smoothed(twice[b], i, j, k);
              })));
  }
};

// A field's curl on the edges, a resistivity from its size, and the curl of their product.
struct Resistive {
  using Real = double;
  static constexpr int dimensions = 3, ghosts = 1, components = 3;

  // Differences towards `side`, which is -1 or +1.
  template <class View>
  KOKKOS_FORCEINLINE_FUNCTION static Kokkos::Array<double, 3> curl(const View& a, int i, int j,
                                                                   int k, int side) {
    return {{side * (a(i, j + side, k, 2) - a(i, j, k, 2) - a(i, j, k + side, 1) + a(i, j, k, 1)),
             side * (a(i, j, k + side, 0) - a(i, j, k, 0) - a(i + side, j, k, 2) + a(i, j, k, 2)),
             side * (a(i + side, j, k, 1) - a(i, j, k, 1) - a(i, j + side, k, 0) + a(i, j, k, 0))}};
  }

  static void step(const Launch& launch, const Field<double>& u, const Field<double>& v) {
    const Over edges = Over::faces(0).faces(1).faces(2);
    const Temporary<double> current(3, edges), field(3, edges);
    const auto next = v.as_output();
    launch(chain(compute(
                     current,
                     KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
                       const auto own = curl(u[b], i, j, k, -1);
                       for (int c = 0; c < 3; ++c) current[b](i, j, k, c) = own[c];
                     }),
                 compute(
                     field,
                     KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
                       double square = 0;
                       for (int c = 0; c < 3; ++c)
                         square += current[b](i, j, k, c) * current[b](i, j, k, c);
                       for (int c = 0; c < 3; ++c)
                         field[b](i, j, k, c) = 0.01 * (1 + square) * current[b](i, j, k, c);
                     }),
                 independent(KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
                   const auto change = curl(field[b], i, j, k, +1);
                   for (int c = 0; c < 3; ++c) next[b](i, j, k, c) = u[b](i, j, k, c) - change[c];
                 })));
  }
};

}  // namespace chain_steps
