// A blast wave between reflecting walls, on a mesh that follows it. It writes blast.vtk.
// usage: amr [DIMENSIONS [FINEST_LEVEL [STEPS]]]
#include <fstream>
#include <iterator>
#include <partita/partita.hpp>
#ifdef AMR_MPI
#include <partita/mpi.hpp>
#endif

#include "../euler/gas.hpp"

using namespace partita;
constexpr int root = 64, block = 16, ghosts = 2, steps_between_regrids = 4;
HaloSpec spec{{ghosts, ghosts, ghosts}, /*corners=*/false};
std::function<Distribution(const Layout&)> deal = [](const Layout&) { return Distribution(); };

// All that lasts from one regrid to the next.
struct Mesh {
  Layout layout;
  Halo halo{{}, layout, spec, deal(layout)};
  FluxRegister fluxes{halo, 5};
  Field u = halo.allocate<double>("u", 5), midway = halo.allocate<double>("midway", 5);

  // Reduces over each box, and gives every rank all the results.
  template <class Reducer = void, class Kernel>
  std::vector<double> by_box(const Kernel& kernel) const {
    const Kokkos::View<double*> own("by box", u.size());
    parallel_reduce_by_box<Reducer>("by box", halo.cells(), kernel, own);
    return halo.allgather(own);
  }
};

void ignite(const Plan& cells, const Field& u, const BoxPlaces& at, bool is_flat) {
  const auto set = KOKKOS_LAMBDA(int b, int i, int j, int k) {
    const auto x = [&](int a, int n) { return (n + .5 + at[b].corner[a]) / (root << at[b].level); };
    const double r = hypot(hypot(x(0, i) - 0.4, x(1, j) - 0.3), is_flat ? 0 : x(2, k) - 0.5);
    store(conserved({{1, 0, 0, 0, r < 0.06 ? 10 : 0.1}}), u[b], i, j, k);
  };
  parallel_for("ignite", cells, set);
}

double total(const Mesh& mesh, const Field& u, const BoxPlaces& at, int dimensions, int c) {
  const auto sums = mesh.by_box(KOKKOS_LAMBDA(int b, int i, int j, int k, double& sum) {
    sum += ldexp(u[b](i, j, k, c), -dimensions * at[b].level);
  });
  return static_cast<double>(std::accumulate(sums.begin(), sums.end(), 0.0L));
}

// Times are in widths of a cell of level 0.
double longest_step(const Mesh& mesh, const Field& u, const BoxPlaces& at) {
  const auto shorten = KOKKOS_LAMBDA(int b, int i, int j, int k, double& least) {
    least = fmin(least, time_step(primitive(load(u[b], i, j, k))) / (1 << at[b].level));
  };
  const auto steps = mesh.by_box<Kokkos::Min<double>>(independent(shorten));
  return *std::min_element(steps.begin(), steps.end());
}

// to = kept to + (1 - kept) (from + dt D(from))
template <int... A>
void take_stage(const Mesh& mesh, double dt, double kept, const Field& from, const Field& to) {
  const Temporary<double> w("primitives", 5, Over::grown(ghosts));
  const Kokkos::Array<Temporary<double>, sizeof...(A)> f{{{"flux", 5, Over::faces(A)}...}};
  std::vector<double> weights;
  for (const auto& width : mesh.layout.cell_widths()) weights.push_back((1 - kept) * dt / width[0]);
  const auto at = mesh.halo.places();
  const auto next = to.as_output();
  const Field u = from.without_ghosts();
  const auto update = KOKKOS_LAMBDA(Tile b, int i, int j, int k) {
    const auto updated = [&](int c) {
      const double change = dt * (1 << at[b].level) * (net_flux<A>(f[A][b], i, j, k, c) + ...);
      return kept * to[b](i, j, k, c) + (1 - kept) * (u[b](i, j, k, c) + change);
    };
    store(state_of(updated), next[b], i, j, k);
  };
  parallel_for("stage", mesh.halo.cells(),
               chain(mesh.halo.gather(with_vector(from, /*first=*/1), w, FindPrimitives{w}),
                     compute(f[A], FindFluxes<A>{w, f[A]})...,
                     mesh.fluxes.record(A, f[A], weights)..., independent(update)));
  mesh.fluxes.reflux(to);
}

// Refines where the energy jumps.
Mesh regridded(const Mesh& mesh, const Field& u, int finest, int dk) {
  mesh.halo.fill(with_vector(u, /*first=*/1));
  const auto raise = KOKKOS_LAMBDA(int b, int i, int j, int k, double& most) {
    const auto jump = [&](int x, int y, int z) {
      return fabs(u[b](i + x, j + y, k + z, 4) - u[b](i - x, j - y, k - z, 4)) / u[b](i, j, k, 4);
    };
    most = fmax(most, jump(1, 0, 0) + jump(0, 1, 0) + jump(0, 0, dk));
  };
  const auto jumps = mesh.by_box<Kokkos::Max<double>>(raise);
  std::vector<int> flags(jumps.size());
  for (int b = 0; b < mesh.layout.size(); ++b)
    flags[b] = jumps[b] < 0.05 ? -1 : jumps[b] > 0.2 && mesh.layout[b].level < finest ? 1 : 0;
  Mesh next{adapt(mesh.layout, flags)};
  remap(mesh.halo, with_vector(u, /*first=*/1), next.halo, next.u);
  return next;
}

// Writes the density and the level as one box, on the rank that gets that box.
bool write(const Mesh& mesh, const Field& u, const BoxPlaces& at) {
  const auto mark = KOKKOS_LAMBDA(int b, int i, int j, int k) { u[b](i, j, k, 1) = at[b].level; };
  parallel_for("mark", mesh.halo.cells(), mark);
  Layout whole(mesh.layout.dimensions());
  whole.add(mesh.layout.domains().back(), mesh.layout.level_count() - 1);
  const Halo halo({}, whole, {{0, 0, 0}}, deal(whole));
  const Field all = halo.allocate<double>("all", 2);
  remap(mesh.halo, components(u, 0, 2), halo, all);
  if (all.size() == 0) return false;
  const auto values = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), all.views()[0]);
  const auto [i, j, k] = whole[0].box.extents();
  std::ofstream file("blast.vtk");
  file << "# vtk DataFile Version 3.0\nblast\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS "
       << i + 1 << ' ' << j + 1 << ' ' << k + 1 << "\nORIGIN 0 0 0\nSPACING 1 1 1\nCELL_DATA "
       << i * j * k << '\n';
  for (const int c : {0, 1}) {
    file << "SCALARS " << (c == 0 ? "density" : "level") << " float\nLOOKUP_TABLE default\n";
    std::copy_n(&values(0, 0, 0, c), i * j * k, std::ostream_iterator<double>(file, "\n"));
  }
  return true;
}

int main(int argc, char** argv) {
#ifdef AMR_MPI
  MPI_Init(&argc, &argv);
  std::atexit([] { MPI_Finalize(); });
  deal = [](const Layout& layout) { return distribution(MPI_COMM_WORLD, layout); };
#endif
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const int dimensions = argc > 1 && argv[1][0] == '3' ? 3 : 2;
  const int finest = argc > 2 ? std::stoi(argv[2]) : 3,
            steps = argc > 3 ? std::stoi(argv[3]) : 1000;
  spec.prolongation = Prolongation::minmod;
  spec.walls.fill({Wall::reflect, Wall::reflect});
  Layout roots(dimensions);
  for (const Box& box : chop(refined({}, root, dimensions), {block, block, block})) roots.add(box);
  Mesh mesh{roots};
  for (int level = 0; level <= finest; ++level) {
    if (level > 0) mesh = regridded(mesh, mesh.u, finest, dimensions - 2);
    ignite(mesh.halo.cells(), mesh.u, mesh.halo.places(), dimensions == 2);
  }
  const auto sum = [&](int c) { return total(mesh, mesh.u, mesh.halo.places(), dimensions, c); };
  const double mass = sum(0), energy = sum(4);
  const auto stage = dimensions == 2 ? take_stage<0, 1> : take_stage<0, 1, 2>;
  for (int step = 1; step <= steps; ++step) {
    const double dt = longest_step(mesh, mesh.u, mesh.halo.places());
    stage(mesh, dt, 0, mesh.u, mesh.midway);
    stage(mesh, dt, 0.5, mesh.midway, mesh.u);
    if (step % steps_between_regrids == 0) mesh = regridded(mesh, mesh.u, finest, dimensions - 2);
  }
  const double gained[]{sum(0) / mass - 1, sum(4) / energy - 1};
  if (write(mesh, mesh.u, mesh.halo.places()))
    printf("%d blocks; mass drifts by %.1e, energy by %.1e\n", mesh.layout.size(), gained[0],
           gained[1]);
}
