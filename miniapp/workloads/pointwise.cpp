#include "miniapp/workloads/pointwise.hpp"

#include "miniapp/tuned/phase.hpp"

namespace partita {
namespace {

struct PointwiseTriad {
  using Tiling = BoxTiling<1, 2048>;

  double* a;
  const double* b;
  const double* c;
  double scale;
  std::int64_t row;
  std::int64_t rows_each;

  template <class Region>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Region& cells) const {
    for (std::int64_t n = 0; n < rows_each; ++n) {
      const auto at = [&](int i, int j) { return i + (j + n) * row; };
      cells.assign([&](int i, int j, int) -> double& { return a[at(i, j)]; },
                   [&](int i, int j, int) { return b[at(i, j)] + scale * c[at(i, j)]; });
    }
  }
};

}  // namespace

std::shared_ptr<Phase> pointwise_triad(const Layout& layout, const std::vector<TriadPart>& parts,
                                       double scale, bool loop_over_rows) {
  const auto phase = std::make_shared<TunedPhase<PointwiseTriad>>("triad");
  for (int p = 0; p < layout.size(); ++p) {
    const TriadPart& part = parts[p];
    const std::int64_t row = layout[p].box.extent(0);
    const std::int64_t rows = part.cells / row;
    const Box launched = box_of_size({row, loop_over_rows ? 1 : rows, 1});
    for (const Box& piece : box_pieces(launched)) {
      const std::int64_t first = offset_in(launched, piece.lo);
      phase->add_piece(
          Extents::of(shifted(piece, layout[p].box.lo), layout[p].level),
          {part.a + first, part.b + first, part.c + first, scale, row, loop_over_rows ? rows : 1});
    }
    phase->end_task();
  }
  return phase;
}

}  // namespace partita
