// Every public call of the library, on meshes that are drawn from a seed.
//
//   partita-calls-benchmark SEED [PATTERN]
//
// Prints a line for each call, mesh, size and type that the regular expression matches. It ends
// with the call's seconds, and those of one flat kernel that moves as many bytes as the call must.
#include <iostream>
#include <regex>

#include "benchmarks/flat_kernels.hpp"
#include "benchmarks/seeded_shapes.hpp"

using partita::Halo, partita::independent, partita::Over, partita::Temporary, partita::Tile;
using Exec = Kokkos::DefaultExecutionSpace;

constexpr double cached_cells = 176000;
constexpr double uncached_cells = partita::on_gpu ? 1 << 24 : 1 << 23;

struct Problem {
  Shape shape;
  double cells;
  int seed;
  std::string name;
  const std::regex& pattern;

  partita::Layout mesh(double share = 1) const { return draw_mesh(shape, share * cells, seed); }

  bool wants(const std::string& call) const {
    return std::regex_search(call + '\t' + name, pattern);
  }

  void print(const std::string& call, const Timing& timing) const {
    std::cout << call << '\t' << name << '\t' << timing.call << '\t' << timing.flat << std::endl;
  }

  template <class T>
  void time(const std::string& call, const Work& work, std::int64_t copied_values) const {
    if (wants(call)) print(call, time_beside(work, flat_scaling<T>(copied_values)));
  }
};

Halo periodic_halo(const partita::Layout& mesh, int ghosts) {
  partita::HaloSpec spec{{ghosts, ghosts, ghosts}, true, {true, true, true}};
  spec.prolongation = partita::Prolongation::minmod;
  return {Exec(), mesh, spec};
}

std::int64_t cells_of(const partita::Plan& plan) {
  std::int64_t cells = 0;
  for (const partita::Box& box : plan.boxes()) cells += box.cells();
  return cells;
}

std::int64_t ghosts_of(const Halo& halo, int width) {
  return cells_of(halo.cells().grown(width)) - cells_of(halo.cells());
}

template <class T>
void time_launches(const Problem& problem) {
  if (!problem.wants("launch") && !problem.wants("sum") && !problem.wants("sum by box")) return;
  const Halo halo = periodic_halo(problem.mesh(), 0);
  const partita::Plan plan = halo.cells();
  const auto u = halo.allocate<T>("u", 1), v = halo.allocate<T>("v", 1);
  partita::parallel_for(
      "start", plan, KOKKOS_LAMBDA(int b, int i, int j, int k) { u[b](i, j, k, 0) = 1; });

  const auto scale = KOKKOS_LAMBDA(int b, int i, int j, int k) {
    v[b](i, j, k, 0) = 2 * u[b](i, j, k, 0);
  };
  problem.time<T>(
      "launch", [&] { partita::parallel_for("scale", plan, scale); }, cells_of(plan));

  const auto add = KOKKOS_LAMBDA(int b, int i, int j, int k, T& sum) { sum += u[b](i, j, k, 0); };
  const Kokkos::View<T> total("total");
  const Kokkos::View<T*> totals("totals", plan.boxes().size());
  const std::pair<std::string, Work> sums[]{
      {"sum", [&] { partita::parallel_reduce("sum", plan, add, total); }},
      {"sum by box", [&] { partita::parallel_reduce_by_box("sum", plan, add, totals); }}};
  for (const auto& [call, sum] : sums)
    if (problem.wants(call)) problem.print(call, time_beside(sum, flat_sum<T>(cells_of(plan))));
}

// The sum of a cell's neighbours along the axes that the mesh has.
template <class T>
struct Smooth {
  Temporary<T> near;
  partita::OutputPack<Kokkos::View<T****, Kokkos::LayoutLeft>> next;
  int dj;
  int dk;

  KOKKOS_FUNCTION void operator()(Tile b, int i, int j, int k) const {
    next[b](i, j, k, 0) = near[b](i - 1, j, k) + near[b](i + 1, j, k) + near[b](i, j - dj, k) +
                          near[b](i, j + dj, k) + near[b](i, j, k - dk) + near[b](i, j, k + dk);
  }
};

template <class T>
auto smoothing(const Temporary<T>& near, const Halo& halo, int dimensions) {
  return independent(Smooth<T>{near, halo.allocate<T>("v", 1).as_output(), dimensions > 1 ? 1 : 0,
                               dimensions > 2 ? 1 : 0});
}

template <class T>
Work smoothing_chain(const Halo& halo, int dimensions) {
  const auto u = halo.allocate<T>("u", 1);
  const Temporary<T> near(1, Over::grown(1));
  const auto step = partita::chain(
      partita::compute(
          near, KOKKOS_LAMBDA(Tile b, int i, int j,
                              int k) { near[b](i, j, k) = u[b](i, j, k, 0) * u[b](i, j, k, 0); }),
      smoothing(near, halo, dimensions));
  return [=] { partita::parallel_for("chain", halo.cells(), step); };
}

template <class T>
Work smoothing_gather(const Halo& halo, int dimensions) {
  const Temporary<T> near(1, Over::grown(1));
  const auto step = partita::chain(halo.gather(halo.allocate<T>("u", 1), near),
                                   smoothing(near, halo, dimensions));
  return [=] { partita::parallel_for("gather", halo.cells(), step); };
}

template <class T>
void time_chains(const Problem& problem) {
  if (!problem.wants("chain") && !problem.wants("gather")) return;
  const Halo halo = periodic_halo(problem.mesh(), 1);
  const std::int64_t cells = cells_of(halo.cells());
  problem.time<T>("chain", smoothing_chain<T>(halo, problem.shape.dimensions),
                  cells + ghosts_of(halo, 1) / 2);
  problem.time<T>("gather", smoothing_gather<T>(halo, problem.shape.dimensions), cells);
}

template <class T>
void time_fill(const Problem& problem, const std::string& call, int ghosts, int components,
               bool on_faces = false) {
  if (!problem.wants(call)) return;
  const Halo of_cells = periodic_halo(problem.mesh(1.0 / components), ghosts);
  const Halo halo = on_faces ? of_cells.faces(0) : of_cells;
  const auto u = halo.allocate<T>("u", components);
  problem.time<T>(
      call, [&] { halo.fill(u); }, components * ghosts_of(halo, ghosts));
}

template <class T>
void time_levels(const Problem& problem) {
  if (!problem.wants("fill of levels") && !problem.wants("average down") &&
      !problem.wants("reflux") && !problem.wants("remap"))
    return;
  const partita::Layout coarse = problem.mesh(0.5);
  const Halo halo = periodic_halo(with_finer_level(coarse, problem.shape, problem.seed), 1);
  const auto u = halo.allocate<T>("u", 1), f = halo.allocate<T>("f", 1);
  problem.time<T>(
      "fill of levels", [&] { halo.fill(u); }, ghosts_of(halo, 1));

  const partita::Box middle = middle_of(coarse);
  const int children = 1 << coarse.dimensions();
  problem.time<T>(
      "average down", [&] { halo.average_down(u); }, middle.cells() * (children + 1) / 2);

  // A coarse face's flux and those of its fine ones are read, and its cell is read and written.
  std::int64_t faces = 0;
  for (int axis = 0; axis < coarse.dimensions(); ++axis)
    faces += 2 * middle.cells() / middle.extent(axis);
  const partita::FluxRegister fluxes(halo, 1);
  const std::vector<double> weights{1, 2};
  const Work reflux = [&] {
    for (int axis = 0; axis < coarse.dimensions(); ++axis) fluxes.add(axis, f, weights);
    fluxes.reflux(u);
  };
  problem.time<T>("reflux", reflux, faces * (3 + children / 2) / 2);

  if (!problem.wants("remap")) return;
  const Halo old = periodic_halo(coarse, 1);
  const auto v = old.allocate<T>("v", 1);
  problem.time<T>(
      "remap", [&] { partita::remap(old, v, halo, u); },
      (coarse.cells() + cells_of(halo.cells())) / 2);
}

// Tables move no field, so they are set beside one pass over the cells.
void time_tables(const Problem& problem) {
  const partita::Layout mesh = problem.mesh();
  const auto time_once = [&](const std::string& call, const std::function<Work()>& prepare) {
    if (!problem.wants(call)) return;
    std::array<double, 3> samples{};
    for (double& seconds : samples) seconds = seconds_of_each(prepare(), 1);
    std::sort(samples.begin(), samples.end());
    const Work flat = flat_scaling<double>(mesh.cells());
    problem.print(call, {samples[1], time_beside(flat, flat).flat});
  };
  std::vector<partita::Box> boxes;
  for (const partita::Partition& one : mesh.partitions()) boxes.push_back(one.box);
  time_once("new plan", [&] { return [&] { const partita::Plan plan(Exec(), boxes); }; });
  time_once("new halo", [&] { return [&] { periodic_halo(mesh, 1); }; });
  time_once("new halo of faces",
            [&] { return [halo = periodic_halo(mesh, 1)] { halo.faces(0); }; });
  time_once("first chain",
            [&] { return smoothing_chain<double>(periodic_halo(mesh, 1), mesh.dimensions()); });
  time_once("first gather", [&] {
    return
        [&, halo = periodic_halo(mesh, 1)] { smoothing_gather<double>(halo, mesh.dimensions())(); };
  });
  time_once("new flux register", [&] {
    return [halo = periodic_halo(with_finer_level(mesh, problem.shape, problem.seed), 1)] {
      const partita::FluxRegister fluxes(halo, 1);
    };
  });
}

template <class T>
void time_calls(const Problem& problem) {
  time_launches<T>(problem);
  time_chains<T>(problem);
  time_fill<T>(problem, "fill", 1, 1);
  time_fill<T>(problem, "wide fill", 2, 5);
  time_fill<T>(problem, "fill of faces", 1, 1, /*on_faces=*/true);
  time_levels<T>(problem);
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 2 && argc != 3)
    throw std::runtime_error("usage: partita-calls-benchmark SEED [PATTERN]");
  const int seed = std::stoi(argv[1]);
  const std::regex pattern(argc == 3 ? argv[2] : "");
  for (const Shape& shape : draw_shapes(seed)) {
    for (const double cells : {cached_cells, uncached_cells}) {
      const std::string name =
          shape.name + (cells == cached_cells ? "\tin cache\t" : "\tin memory\t");
      time_calls<double>({shape, cells, seed, name + "double", pattern});
      time_calls<float>({shape, cells, seed, name + "float", pattern});
      time_tables({shape, cells, seed, name + "double", pattern});
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
