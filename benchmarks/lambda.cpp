// A 7-point update and a minimum on ordinary Views, one for each box, with a layer of ghost cells:
// through the library, and in loops that are written out here without it.
//
//   partita-lambda-benchmark BOXES [heavy]
//
// `heavy` adds arithmetic until that is the bound. Checks each way, and prints its name and its
// median seconds.
#include <iostream>
#include <numeric>
#include <random>

#include "benchmarks/box_rows.hpp"
#include "benchmarks/launch_seconds.hpp"
#include "partita/benchmarking.hpp"
#include "partita/partita.hpp"
#include "partita/tuned_kernels.hpp"

namespace lambda_benchmark {

using Space = Kokkos::DefaultExecutionSpace;
using Field = Kokkos::View<double***, Kokkos::LayoutLeft>;
using Team = Kokkos::TeamPolicy<>::member_type;
using Range = Kokkos::RangePolicy<Kokkos::IndexType<int>>;
using MDRange = Kokkos::MDRangePolicy<Kokkos::Rank<3, Kokkos::Iterate::Left, Kokkos::Iterate::Left>,
                                      Kokkos::IndexType<int>>;

// The update leaves a linear field as it is, and adds a constant to this one.
KOKKOS_INLINE_FUNCTION double start_value(int b, int i, int j, int k) {
  return 1e-3 * b + 1e-6 * (1.0 * i * i + 2.0 * j * j + 3.0 * k * k);
}
constexpr double growth = 0.125 * 12e-6;

template <int MultiplyAdds>
KOKKOS_FORCEINLINE_FUNCTION double relaxed(double value) {
  if constexpr (MultiplyAdds > 0) return relaxed<MultiplyAdds - 1>(value * 0.999 + 0.001);
  return value;
}

template <int MultiplyAdds, class View>
KOKKOS_FORCEINLINE_FUNCTION double updated(const View& u, int i, int j, int k) {
  return relaxed<MultiplyAdds>(0.25 * u(i, j, k) +
                               0.125 * (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) +
                                        u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1)));
}

// What a code without the library keeps on the device for each box.
struct Block {
  const double* u;
  double* v;
  int ni, nj, nk;

  KOKKOS_INLINE_FUNCTION int at(int i, int j, int k) const {
    return i + (ni + 2) * (j + (nj + 2) * k);
  }
  KOKKOS_INLINE_FUNCTION double operator()(int i, int j, int k) const { return u[at(i, j, k)]; }

  template <int MultiplyAdds>
  KOKKOS_FORCEINLINE_FUNCTION void update(int i, int j, int k) const {
    v[at(i, j, k)] = updated<MultiplyAdds>(*this, i, j, k);
  }
};

struct Mesh {
  std::vector<partita::Box> boxes;  // the cells of each View that are not ghosts
  std::vector<Field> u;
  std::vector<Field> v;
  Kokkos::View<Block*> blocks;
  int most_cells = 0, most_j = 0, most_k = 0;
  int cells = 0;

  int size() const { return static_cast<int>(boxes.size()); }
};

Mesh read_mesh(const char* path) {
  Mesh mesh;
  std::vector<Block> blocks;
  for (const partita::Box& box : read_box_rows(path)) {
    const int ni = box.extent(0), nj = box.extent(1), nk = box.extent(2);
    mesh.boxes.push_back({{1, 1, 1}, {ni, nj, nk}});
    blocks.push_back({mesh.u.emplace_back("u", ni + 2, nj + 2, nk + 2).data(),
                      mesh.v.emplace_back("v", ni + 2, nj + 2, nk + 2).data(), ni, nj, nk});
    mesh.most_cells = std::max(mesh.most_cells, ni * nj * nk);
    mesh.most_j = std::max(mesh.most_j, nj);
    mesh.most_k = std::max(mesh.most_k, nk);
    mesh.cells += ni * nj * nk;
  }
  mesh.blocks = Kokkos::View<Block*>("blocks", blocks.size());
  Kokkos::deep_copy(mesh.blocks,
                    Kokkos::View<Block*, Kokkos::HostSpace>(blocks.data(), blocks.size()));
  return mesh;
}

// Sets every cell of u, and spoils v.
void seed(const Mesh& mesh) {
  const auto blocks = mesh.blocks;
  Kokkos::parallel_for(
      "seed", Kokkos::TeamPolicy<>(mesh.size(), Kokkos::AUTO), KOKKOS_LAMBDA(const Team& team) {
        const Block block = blocks(team.league_rank());
        const int ni = block.ni + 2, nj = block.nj + 2;
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, ni * nj * (block.nk + 2)), [&](int n) {
          const_cast<double*>(block.u)[n] =
              start_value(team.league_rank(), n % ni, n / ni % nj, n / ni / nj);
          block.v[n] = -1;
        });
      });
}

template <int MultiplyAdds>
int wrong_cells(const Mesh& mesh) {
  const auto blocks = mesh.blocks;
  int wrong = 0;
  Kokkos::parallel_reduce(
      "check", Kokkos::TeamPolicy<>(mesh.size(), Kokkos::AUTO),
      KOKKOS_LAMBDA(const Team& team, int& count) {
        const Block block = blocks(team.league_rank());
        const int plane = block.ni * block.nj;
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, plane * block.nk), [&](int n) {
          const int i = 1 + n % block.ni, j = 1 + n % plane / block.ni, k = 1 + n / plane;
          const double right =
              relaxed<MultiplyAdds>(start_value(team.league_rank(), i, j, k) + growth);
          count += fabs(block.v[block.at(i, j, k)] - right) < 1e-11 ? 0 : 1;
        });
      },
      wrong);
  return wrong;
}

struct Way {
  std::string name;
  std::function<void()> launch;
  std::function<bool()> is_right = {};  // after a launch
  int launches = 1;                     // in a sample
  std::vector<double> samples = {};

  double time() const {
    if (launches > 1) launch();  // so that it does not start from another way's cache
    return seconds_of_each(launch, launches);
  }
};

template <int MultiplyAdds>
void mdrange_per_box(const Mesh& mesh) {
  for (int b = 0; b < mesh.size(); ++b) {
    const Field u = mesh.u[b], v = mesh.v[b];
    Kokkos::parallel_for(
        "update",
        MDRange({1, 1, 1}, {u.extent_int(0) - 1, u.extent_int(1) - 1, u.extent_int(2) - 1}),
        KOKKOS_LAMBDA(int i, int j, int k) { v(i, j, k) = updated<MultiplyAdds>(u, i, j, k); });
  }
}

template <int MultiplyAdds>
void padded_range(const Mesh& mesh) {
  const auto blocks = mesh.blocks;
  const int most_cells = mesh.most_cells;
  Kokkos::parallel_for(
      "update", Range(0, mesh.size() * most_cells), KOKKOS_LAMBDA(int index) {
        const Block block = blocks(index / most_cells);
        const int n = index % most_cells, ni = block.ni, nj = block.nj;
        if (n < ni * nj * block.nk)
          block.update<MultiplyAdds>(1 + n % ni, 1 + n / ni % nj, 1 + n / ni / nj);
      });
}

template <int MultiplyAdds>
void team_per_box(const Mesh& mesh) {
  const auto blocks = mesh.blocks;
  Kokkos::parallel_for(
      "update", Kokkos::TeamPolicy<>(mesh.size(), Kokkos::AUTO), KOKKOS_LAMBDA(const Team& team) {
        const Block block = blocks(team.league_rank());
        const int ni = block.ni, nj = block.nj;
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, ni * nj * block.nk), [&](int n) {
          block.update<MultiplyAdds>(1 + n % ni, 1 + n / ni % nj, 1 + n / ni / nj);
        });
      });
}

template <int MultiplyAdds>
void team_per_row(const Mesh& mesh) {
  const auto blocks = mesh.blocks;
  const int nj = mesh.most_j, nk = mesh.most_k;
  Kokkos::parallel_for(
      "update", Kokkos::TeamPolicy<>(mesh.size() * nk * nj, Kokkos::AUTO),
      KOKKOS_LAMBDA(const Team& team) {
        const Block block = blocks(team.league_rank() / nj / nk);
        const int j = 1 + team.league_rank() % nj, k = 1 + team.league_rank() / nj % nk;
        if (j > block.nj || k > block.nk) return;
        Kokkos::parallel_for(Kokkos::TeamVectorRange(team, 1, block.ni + 1),
                             [&](int i) { block.update<MultiplyAdds>(i, j, k); });
      });
}

#if defined(KOKKOS_ENABLE_OPENMP) && !defined(PARTITA_GPU)
template <int MultiplyAdds>
void add_openmp_loops(const Mesh& mesh, std::vector<Way>& ways) {
  for (const bool dynamic : {false, true}) {
    ways.push_back({dynamic ? "openmp-loop/dynamic" : "openmp-loop/static", [&mesh, dynamic] {
                      omp_set_schedule(dynamic ? omp_sched_dynamic : omp_sched_static, 0);
#pragma omp parallel for schedule(runtime)
                      for (int b = 0; b < mesh.size(); ++b) {
                        const Block block = mesh.blocks(b);
                        for (int k = 1; k <= block.nk; ++k)
                          for (int j = 1; j <= block.nj; ++j)
#pragma omp simd
                            for (int i = 1; i <= block.ni; ++i) block.update<MultiplyAdds>(i, j, k);
                      }
                    }});
  }
}
#else
template <int MultiplyAdds>
void add_openmp_loops(const Mesh& /*mesh*/, std::vector<Way>& /*ways*/) {}
#endif

template <int MultiplyAdds>
std::vector<Way> ways_to_update(const Mesh& mesh) {
  const partita::Plan plan(Space(), mesh.boxes);
  const auto u = partita::pack(Space(), mesh.u);
  const auto v = partita::pack(Space(), mesh.v);
  const auto update = KOKKOS_LAMBDA(int b, int i, int j, int k) {
    v[b](i, j, k) = updated<MultiplyAdds>(u[b], i, j, k);
  };
  const auto output = v.as_output();
  const auto update_output = KOKKOS_LAMBDA(int b, int i, int j, int k) {
    output[b](i, j, k) = updated<MultiplyAdds>(u[b], i, j, k);
  };
  std::vector<Way> ways{
      {"parallel_for", [=] { partita::parallel_for("update", plan, update); }},
      {"independent", [=] { partita::parallel_for("update", plan, partita::independent(update)); }},
      {"as_output", [=] { partita::parallel_for("update", plan, update_output); }}};
  ways.push_back({"mdrange-per-box", [&] { mdrange_per_box<MultiplyAdds>(mesh); }});
  ways.push_back({"team-per-box", [&] { team_per_box<MultiplyAdds>(mesh); }});
  if (1.0 * mesh.size() * mesh.most_cells <= 20.0 * mesh.cells) {
    ways.push_back({"padded", [&] { padded_range<MultiplyAdds>(mesh); }});
    ways.push_back({"team-per-row", [&] { team_per_row<MultiplyAdds>(mesh); }});
  }
  add_openmp_loops<MultiplyAdds>(mesh, ways);
  for (Way& way : ways) way.is_right = [&] { return wrong_cells<MultiplyAdds>(mesh) == 0; };
  return ways;
}

// With the wait for its result.
Way minimum(const Mesh& mesh) {
  const partita::Plan plan(Space(), mesh.boxes);
  const auto u = partita::pack(Space(), mesh.u);
  const auto least = std::make_shared<double>(-1);
  const auto lower = KOKKOS_LAMBDA(int b, int i, int j, int k, double& m) {
    if (u[b](i, j, k) < m) m = u[b](i, j, k);
  };
  return {"parallel_reduce",
          [=] { partita::parallel_reduce("least", plan, lower, Kokkos::Min<double>(*least)); },
          [=] { return std::abs(*least - start_value(0, 1, 1, 1)) < 1e-15; }};
}

Way copy_of_the_cells(const Mesh& mesh) {
  const Kokkos::View<double*> from("from", mesh.cells), to("to", mesh.cells);
  Kokkos::deep_copy(from, 1.2345);
  const auto scale = KOKKOS_LAMBDA(int n) { to(n) = 0.5 * from(n); };
  return {"copy", [=] {
            if (partita::on_gpu)
              Kokkos::deep_copy(Space(), to, from);
            else
              Kokkos::parallel_for("copy", Range(0, to.extent_int(0)), scale);
          }};
}

void run(const Mesh& mesh, bool heavy) {
  std::vector<Way> ways = heavy ? ways_to_update<64>(mesh) : ways_to_update<0>(mesh);
  ways.push_back(minimum(mesh));
  ways.push_back(copy_of_the_cells(mesh));
  ways.push_back({"plan", [&] { partita::Plan(Space(), mesh.boxes); }});
  for (Way& way : ways) {
    seed(mesh);
    way.time();
    if (way.is_right && !way.is_right()) throw std::runtime_error(way.name + " is wrong");
    way.launches = static_cast<int>(std::ceil(partita::sample_seconds / way.time()));
  }
  std::vector<Way*> all(ways.size());
  std::iota(all.begin(), all.end(), ways.data());
  for (partita::Rounds rounds; rounds.done() < 15;)
    rounds.take(all, [](Way* way) { way->samples.push_back(way->time()); });
  for (const Way& way : ways)
    std::cout << way.name << ' ' << partita::median_of(way.samples) << '\n';
}

}  // namespace lambda_benchmark

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc < 2) throw std::runtime_error("usage: partita-lambda-benchmark BOXES [heavy]");
  lambda_benchmark::run(lambda_benchmark::read_mesh(argv[1]), argc > 2);
} catch (const std::runtime_error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
