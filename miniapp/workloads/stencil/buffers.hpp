// The stencil's two fields, as its tuned kernels and its check find their cells.
#pragma once

#include "miniapp/fields/field.hpp"
#include "miniapp/tuned/phase.hpp"
#include "miniapp/workloads/stencil/update.hpp"

namespace partita {

// A step of parity n reads field n.
using StencilFields = std::array<Field<double>, 2>;

struct StencilBuffers {
  const StencilOptions& options;
  StencilFields fields;
  const Layout& layout = fields[0].storage->layout;
  const std::vector<StoredBlock>& blocks = fields[0].storage->blocks;

  // In the kernels, a 2-D box is (i, k).
  Axes axes() const { return layout.dimensions() == 2 ? Axes{0, 2, 1} : Axes{0, 1, 2}; }

  // Reorders extents or strides likewise.
  Point kernel_axes(const Point& values) const {
    return {values[axes()[0]], values[axes()[1]], values[axes()[2]]};
  }

  std::vector<Box> pieces(int partition) const {
    return box_pieces(layout[partition].box, most_piece_cells / options.components);
  }
  Extents extents(int partition, const Box& piece) const {
    return Extents::of(piece, layout[partition].level, options.components, axes());
  }

  std::array<int, 3> kernel_strides(int partition) const {
    const Point strides = kernel_axes(blocks[partition].strides(layout.dimensions()));
    return {1, static_cast<int>(strides[1]), static_cast<int>(strides[2])};
  }

  // For a piece of `partition`, with `upcoming` to be updated soon after.
  Lookahead lookahead(int partition, const Box& piece, int upcoming) const {
    const Extents own = extents(partition, piece);
    const Box& box = layout[partition].box;
    const std::int64_t most_cells = Lookahead::most_block_cells(options.ghost_cells);
    if (blocks[partition].cells.cells() > most_cells) {
      const std::int64_t plane = kernel_strides(partition)[2];
      const double pace = static_cast<double>(plane) / static_cast<double>(own.i * own.j);
      return {own, std::max<std::int64_t>(plane, 512), std::max(1.0, pace), /*lead=*/plane};
    }
    const double pace =
        std::min<double>(blocks[upcoming].cells.volume(), most_cells) / box.volume();
    const auto done =
        static_cast<std::int64_t>(pace * static_cast<double>(offset_in(box, piece.lo)));
    return {own, blocks[upcoming].start + done - blocks[partition].offset(piece.lo), pace};
  }
};

// Strides are 32-bit, and are multiplied by a few cells.
constexpr std::int64_t most_stencil_stride = (1 << 27) - 1;

template <class Surroundings>
struct UpdatePiece {
  int partition;
  Box cells;
  Surroundings surroundings;
};

// The phase that updates these partitions. The pieces of one follow each other, and make one task.
template <bool Wide = false, class Surroundings>
std::shared_ptr<Phase> update_phase(const StencilBuffers& buffers,
                                    const std::vector<int>& partitions,
                                    const std::vector<UpdatePiece<Surroundings>>& pieces) {
  const StencilOptions& options = buffers.options;
  if constexpr (on_gpu && !Wide) {
    if (options.radius() > 1) return update_phase<true>(buffers, partitions, pieces);
  }
  using Body = Update<Surroundings, Wide>;
  const auto phase = std::make_shared<TunedPhase<Body>>("stencil update");
  std::size_t task = 0;
  for (auto piece = pieces.begin(); piece != pieces.end(); ++piece) {
    Surroundings surroundings = piece->surroundings;
    if constexpr (!on_gpu)
      surroundings.lookahead = buffers.lookahead(
          piece->partition, piece->cells,
          partitions[std::min(task + Lookahead::tasks_ahead, partitions.size() - 1)]);
    const StoredBlock& block = buffers.blocks[piece->partition];
    const auto body = [&](int parity) {
      return Body{buffers.fields[parity].values.data() + block.offset(piece->cells.lo),
                  buffers.fields[1 - parity].values.data() + block.offset(piece->cells.lo),
                  block.component_stride,
                  1.0 / (8 * options.radius()),
                  surroundings,
                  options.radius(),
                  options.multiply_adds};
    };
    phase->add_piece(buffers.extents(piece->partition, piece->cells), body(0), body(1));
    if (piece + 1 == pieces.end() || piece[1].partition != piece->partition) {
      phase->end_task();
      ++task;
    }
  }
  return phase;
}

}  // namespace partita
