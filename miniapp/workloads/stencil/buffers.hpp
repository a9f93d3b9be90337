// The stencil's two fields, and what its phases need to describe a piece of them.
#pragma once

#include "miniapp/fields/storage.hpp"
#include "miniapp/program/tuned_phase.hpp"
#include "miniapp/workloads/stencil/face_copies.hpp"
#include "miniapp/workloads/stencil/mean_blocks.hpp"
#include "miniapp/workloads/stencil/update.hpp"
#include "partita/halo/bodies.hpp"

namespace partita {

// A block's cells from `first` on.
struct Corner {
  int block;
  Point first;
};

struct StencilBuffers {
  const StencilOptions& options;
  const Storage& storage;
  const HaloPlan& plan;
  const FaceCopies& face_copies;
  const MeanBlocks& means;
  std::array<double*, 2> fields;  // a step of parity n reads field n

  const Layout& layout() const { return storage.layout(); }

  // In the kernels, a 2-D box is (i, k).
  Axes axes() const { return layout().dimensions() == 2 ? Axes{0, 2, 1} : Axes{0, 1, 2}; }

  // Reorders extents or strides likewise.
  Point kernel_axes(const Point& values) const {
    return {values[axes()[0]], values[axes()[1]], values[axes()[2]]};
  }

  std::vector<Box> pieces(const Box& box) const {
    return box_pieces(box, most_piece_cells / options.components);
  }
  Extents extents(int partition, const Box& piece) const {
    return Extents::of(piece, layout()[partition].level, options.components, axes());
  }

  std::array<int, 3> kernel_strides(int partition) const {
    const Point strides = kernel_axes(storage.strides(partition));
    return {1, static_cast<int>(strides[1]), static_cast<int>(strides[2])};
  }

  Window<double> window(int field, const Corner& corner, const Axes& order) const {
    Window<double> cells{fields[field] + storage.offset(corner.block, corner.first), {}};
    const Point strides = storage.strides(corner.block);
    for (int n = 0; n < 3; ++n) cells.strides[n] = static_cast<int>(strides[order[n]]);
    return cells;
  }

  // The block from which to read a region of the same level: a face copy that holds all of it, or
  // else its source.
  int block_to_read(const GhostRegion& region) const {
    if (region.axis != 0 || !face_copies.exist_for(region.source)) return region.source;
    const Box cells = region.source_cells();
    for (const int copy : face_copies.blocks_of(region.source))
      if (intersection(storage.box(copy), cells) == cells) return copy;
    return region.source;
  }

  // From a piece's first cell to the same row of its box's low and high face copies, or 0 for none.
  std::array<std::int64_t, 2> distances_to_face_copies(int partition, const Box& piece) const {
    if (!face_copies.exist_for(partition)) return {};
    const auto distance_to = [&](int copy) {
      return storage.offset(copy, {storage.box(copy).lo[0], piece.lo[1], piece.lo[2]}) -
             storage.offset(partition, piece.lo);
    };
    const auto [low, high] = face_copies.blocks_of(partition);
    return {distance_to(low), distance_to(high)};
  }

  // For a piece of `partition`, with `upcoming` to be updated soon after.
  Lookahead lookahead(int partition, const Box& piece, int upcoming) const {
    const Extents own = extents(partition, piece);
    const Box& box = storage.box(partition);
    const std::int64_t most_cells = Lookahead::most_block_cells(options.ghost_cells);
    if (storage.block(partition).cells() > most_cells) {
      const std::int64_t plane = kernel_strides(partition)[2];
      const double pace = static_cast<double>(plane) / static_cast<double>(own.i * own.j);
      return {own, std::max<std::int64_t>(plane, 512), std::max(1.0, pace), /*lead=*/plane};
    }
    const Box block = storage.block(upcoming);
    const double pace = std::min<double>(block.volume(), most_cells) / box.volume();
    const auto done =
        static_cast<std::int64_t>(pace * static_cast<double>(offset_in(box, piece.lo)));
    return {own, storage.offset(upcoming, block.lo) + done - storage.offset(partition, piece.lo),
            pace};
  }
};

// Strides are 32-bit, and are multiplied by a few cells.
constexpr std::int64_t most_stencil_stride = (1 << 27) - 1;

// Each appends the phase for these partitions' tasks to the program.
void add_halo_copy(Program& program, const StencilBuffers& buffers,
                   const std::vector<int>& partitions, KernelKind update);
void add_coarse_halo(Program& program, const StencilBuffers& buffers,
                     const std::vector<int>& partitions);
void add_fine_halo(Program& program, const StencilBuffers& buffers,
                   const std::vector<int>& partitions);
void add_ghosted_update(Program& program, const StencilBuffers& buffers,
                        const std::vector<int>& partitions);
void add_lambda_update(Program& program, const StencilBuffers& buffers,
                       const std::vector<int>& partitions);
void add_average_down(Program& program, const StencilBuffers& buffers,
                      const std::vector<int>& partitions);

// One task that fills the mirrors which an exchange sends: in the field that a step reads or, if
// `updated`, in the one that it writes.
void add_pack(Program& program, const StencilBuffers& buffers, const Exchange& exchange,
              bool updated);

// Returns the tables of neighbours, which must outlive the program.
std::shared_ptr<void> add_direct_update(Program& program, const StencilBuffers& buffers,
                                        const std::vector<int>& partitions);

template <class Surroundings>
struct UpdatePiece {
  int partition;
  Box cells;
  Surroundings surroundings;
};

// The pieces of one partition follow each other, and make one task.
template <bool Wide = false, class Surroundings>
void add_update(Program& program, const StencilBuffers& buffers, const std::vector<int>& partitions,
                const std::vector<UpdatePiece<Surroundings>>& pieces) {
  const StencilOptions& options = buffers.options;
  if constexpr (on_gpu && !Wide) {
    if (options.halo.widest() > 1) return add_update<true>(program, buffers, partitions, pieces);
  }
  using Body = Update<Surroundings, Wide>;
  auto& phase = add_tuned_phase<Body>(program, "stencil update");
  std::size_t task = 0;
  for (auto piece = pieces.begin(); piece != pieces.end(); ++piece) {
    Surroundings surroundings = piece->surroundings;
    if constexpr (!on_gpu)
      surroundings.lookahead = buffers.lookahead(
          piece->partition, piece->cells,
          partitions[std::min(task + Lookahead::tasks_ahead, partitions.size() - 1)]);
    const std::int64_t offset = buffers.storage.offset(piece->partition, piece->cells.lo);
    const auto body = [&](int parity) {
      return Body{buffers.fields[parity] + offset,
                  buffers.fields[1 - parity] + offset,
                  buffers.storage.size(),
                  1.0 / (8 * options.halo.widest()),
                  surroundings,
                  options.halo.widest(),
                  options.multiply_adds};
    };
    phase.add_piece(buffers.extents(piece->partition, piece->cells), body(0), body(1));
    if (piece + 1 == pieces.end() || piece[1].partition != piece->partition) {
      phase.end_task();
      ++task;
    }
  }
}

}  // namespace partita
