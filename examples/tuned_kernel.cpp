// Doubles an array for each box in one launch, with a body that takes many cells at once. See
// docs/tasks.md.
#include <iostream>
#include <numeric>
#include <partita/tuned_kernels.hpp>

struct Twice {
  using Tiling =
      partita::BoxTiling<4>;  // a column of four cells for a GPU's thread, or a block for a host's
  double* u;
  std::int64_t row, rows;

  template <class Cells>
  KOKKOS_FUNCTION void operator()(const Cells& cells) const {
    cells.for_each([&](int i, int j, int k) { u[i + row * (j + rows * k)] *= 2; });
  }
};

void double_all(const partita::Space& exec, const std::vector<partita::Box>& boxes,
                const std::vector<double*>& arrays) {
  using namespace partita;
  std::vector<Piece<Twice>> pieces;
  std::vector<PieceSize> sizes;
  for (std::size_t b = 0; b < boxes.size(); ++b) {
    const Twice::Tiling tiling(Extents::of(boxes[b]), /*cells for a thread=*/on_gpu ? 4 : 4096);
    pieces.push_back({{arrays[b], boxes[b].extent(0), boxes[b].extent(1)}, tiling});
    sizes.push_back({ceil_div(tiling.items(), lanes), boxes[b].cells()});
  }
  const ChunkTable table(exec, sizes);  // keep these two until the next regrid
  const Array<Piece<Twice>> on_device("pieces", pieces.size());
  Kokkos::deep_copy(bytes_of(on_device), bytes_of(pieces));

  with_fused_source(exec, table.all(), on_device.data(),
                    [&](const auto& source) { emit_range(exec, source, LaunchFor{"twice"}); });
  exec.fence();
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  const std::vector<partita::Box> boxes{{{0, 0, 0}, {9, 9, 9}}, {{0, 0, 0}, {99, 4, 1}}};
  const partita::Array<double> values("values", boxes[0].cells() + boxes[1].cells());
  Kokkos::deep_copy(values, 1.0);
  double_all(partita::Space(), boxes, {values.data(), values.data() + boxes[0].cells()});
  const auto copy = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), values);
  std::cout << "sum: " << std::accumulate(copy.data(), copy.data() + copy.size(), 0.0) << '\n';
}
