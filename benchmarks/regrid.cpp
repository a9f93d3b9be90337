// What a regrid costs: a new Halo, a pack, a plan and the first fill.
//
//   partita-regrid-benchmark uniform|levels|minmod|uneven SIDE
//   partita-regrid-benchmark neighbours COUNT
//
// Prints the boxes, the peak bytes for each while the first Halo is built, and the median seconds
// of a regrid, of its Halo alone, of a later fill, of a FluxRegister and of a remap.
#include <fstream>
#include <iostream>
#include <random>

#include "benchmarks/median_seconds.hpp"
#include "partita/benchmarking.hpp"
#include "partita/partita.hpp"

namespace {

using namespace partita;

struct Problem {
  Layout mesh;
  HaloSpec spec{{1, 1, 1}, /*corners=*/true, {true, true, true}};
  int components = 1;
};

Problem uniform(std::int64_t side, std::int64_t block) {
  Problem problem;
  for (const Box& box : chop(box_of_size({side, side, side}), {block, block, block}))
    problem.mesh.add(box);
  return problem;
}

// The middle half of the cube is refined, and then the middle half of that.
Problem three_levels(std::int64_t side, Prolongation prolongation) {
  Problem problem = uniform(side, 8);
  for (const int level : {0, 1}) {
    const std::int64_t margin = ((side << level) - side / 2) / 2;
    const Box middle = grown(problem.mesh.domains()[level], -margin, 3);
    std::vector<int> flags;
    for (const Partition& leaf : problem.mesh.partitions())
      flags.push_back(leaf.level == level && intersects(leaf.box, middle) ? 1 : 0);
    problem.mesh = adapt(problem.mesh, flags, problem.spec.periodic);
  }
  problem.spec.ghosts = {2, 2, 2};
  problem.spec.prolongation = prolongation;
  problem.components = 5;
  return problem;
}

void cut_unevenly(const Box& box, std::mt19937& random, Layout& mesh) {
  const Point sides = box.extents();
  const auto axis = std::max_element(sides.begin(), sides.end()) - sides.begin();
  if (sides[axis] <= 24) return mesh.add(box);
  Box low = box;
  Box high = box;
  high.lo[axis] += 8 + static_cast<std::int64_t>(random() % (sides[axis] - 15));
  low.hi[axis] = high.lo[axis] - 1;
  cut_unevenly(low, random, mesh);
  cut_unevenly(high, random, mesh);
}

// One box, with small ones all over a face of it and a coarser level under them.
Problem with_neighbours(std::int64_t count) {
  const auto side = 2 * static_cast<std::int64_t>(std::sqrt(count));
  Problem problem;
  problem.mesh.add(box_of_size({4, side / 2, side / 2}));
  problem.mesh.add(box_of_size({2, side, side}), 1);
  for (const Box& box : chop({{2, 0, 0}, {3, side - 1, side - 1}}, {2, 2, 2}))
    problem.mesh.add(box, 1);
  return problem;
}

Problem problem_named(const std::string& name, std::int64_t size) {
  if (name == "uniform") return uniform(size, 16);
  if (name == "levels") return three_levels(size, Prolongation::constant);
  if (name == "minmod") return three_levels(size, Prolongation::minmod);
  if (name == "neighbours") return with_neighbours(size);
  if (name != "uneven") throw std::runtime_error("no mesh is called " + name);
  Problem problem;
  std::mt19937 random(1);
  cut_unevenly(box_of_size({size, size, size}), random, problem.mesh);
  return problem;
}

// The peak of resident memory. getrusage's figure would start from the parent process's peak.
double peak_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kilobytes = 0;
  status >> kilobytes;
  return 1024 * kilobytes;
}

void measure(const Problem& problem) {
  const Kokkos::DefaultExecutionSpace exec;
  const auto build = [&] { return Halo(exec, problem.mesh, problem.spec); };
  const Halo warm_up(exec, uniform(32, 16).mesh, problem.spec);
  const double before = peak_bytes();
  const Halo halo = build();
  std::cout << problem.mesh.size() << ' ' << (peak_bytes() - before) / problem.mesh.size();

  const auto u = halo.allocate<double>("u", problem.components);
  const auto v = halo.allocate<double>("v", problem.components);
  const auto views = u.views();
  const auto print_time = [&](const auto& work) {
    std::cout << ' ' << median_seconds([&] {
      work();
      exec.fence();
    });
  };
  print_time([&] {
    const Halo next = build();
    next.cells();
    next.fill(pack(exec, views));
    exec.fence();
  });
  print_time(build);
  print_time([&] { halo.fill(u); });
  const Halo fresh = build();
  const Stopwatch first_register;
  const FluxRegister fluxes(fresh, problem.components);
  std::cout << ' ' << first_register.seconds();
  print_time([&] { remap(halo, u, fresh, v); });
  std::cout << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 3) throw std::runtime_error("usage: partita-regrid-benchmark MESH SIZE");
  measure(problem_named(argv[1], std::stoi(argv[2])));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
