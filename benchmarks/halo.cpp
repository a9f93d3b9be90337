// Halo::fill on ordinary, unpadded Views, one for each box.
//
//   partita-halo-benchmark BOXES
//
// Prints a digest of all cells, and then the median seconds of a fill and of building the Halo.
#include <iostream>

#include "benchmarks/box_rows.hpp"
#include "benchmarks/halo_problem.hpp"
#include "benchmarks/launch_seconds.hpp"
#include "benchmarks/median_seconds.hpp"
#include "partita/partita.hpp"

namespace {

using namespace halo_problem;
using Field = Kokkos::View<double****, Kokkos::LayoutLeft>;

Field seeded(const partita::Box& box) {
  const partita::Box all = partita::grown(box, ghosts, 3);
  Field view("u", all.extent(0), all.extent(1), all.extent(2), components);
  const auto host = Kokkos::create_mirror_view(view);
  for (int c = 0; c < components; ++c)
    partita::for_each_point(box, [&](const partita::Point& cell) {
      host(cell[0] - all.lo[0], cell[1] - all.lo[1], cell[2] - all.lo[2], c) =
          start_value(cell[0], cell[1], cell[2], c);
    });
  Kokkos::deep_copy(view, host);
  return view;
}

void measure(const std::vector<partita::Box>& boxes) {
  const Kokkos::DefaultExecutionSpace exec;
  std::vector<Field> views(boxes.size());
  std::transform(boxes.begin(), boxes.end(), views.begin(), seeded);
  const auto u = partita::pack(exec, views);
  const partita::HaloSpec spec{{ghosts, ghosts, ghosts}, true, {true, true, true}};
  const partita::Halo halo(exec, boxes, spec);
  halo.fill(u);

  Digest digest;
  for (const Field& view : views) {
    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
    for (std::size_t n = 0; n < host.size(); ++n) digest.add(host.data()[n]);
  }
  const double fill = median_of_each([&] { halo.fill(u); }, /*times_on_host=*/1);
  const double build = median_seconds([&] { partita::Halo(exec, boxes, spec); });
  std::cout << digest.value() << ' ' << fill << ' ' << build << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 2) throw std::runtime_error("usage: partita-halo-benchmark BOXES");
  measure(read_box_rows(argv[1]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
