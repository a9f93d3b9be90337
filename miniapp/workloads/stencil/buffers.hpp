// The stencil's two fields, and what its phases need to describe a piece of them.
#pragma once

#include "miniapp/launch/phase_of.hpp"
#include "miniapp/workloads/stencil/options.hpp"
#include "miniapp/workloads/storage.hpp"

namespace partita {

struct StencilBuffers {
  const StencilOptions& options;
  const Storage& storage;
  const HaloPlan& plan;
  std::array<double*, 2> fields;  // a step of parity n reads field n

  const Layout& layout() const { return storage.layout(); }

  // Reorders extents or strides for the kernels, in which a 2-D box is (i, k).
  Point kernel_axes(const Point& values) const {
    return layout().dimensions() == 2 ? Point{values[0], values[2], values[1]} : values;
  }

  std::array<int, 3> kernel_strides(int partition) const {
    const Point strides = kernel_axes(storage.strides(partition));
    return {1, static_cast<int>(strides[1]), static_cast<int>(strides[2])};
  }
};

// Strides are 32-bit, and are multiplied by a few cells.
constexpr std::int64_t most_stencil_stride = (1 << 27) - 2;

// Each appends the phase for these partitions' tasks to the program.
void add_halo_copy(Program& program, const StencilBuffers& buffers,
                   const std::vector<int>& partitions);
void add_coarse_halo(Program& program, const StencilBuffers& buffers,
                     const std::vector<int>& partitions);
void add_ghosted_update(Program& program, const StencilBuffers& buffers,
                        const std::vector<int>& partitions);
void add_average_down(Program& program, const StencilBuffers& buffers,
                      const std::vector<int>& partitions);

// Returns the link tables, which must outlive the program.
std::shared_ptr<void> add_direct_update(Program& program, const StencilBuffers& buffers,
                                        const std::vector<int>& partitions);

template <class UpdateBody, class Surroundings>
void add_update_piece(PhaseOf<UpdateBody>& phase, const StencilBuffers& buffers, int partition,
                      const Box& piece, const Surroundings& surroundings) {
  const std::int64_t offset = buffers.storage.offset(partition, piece.lo);
  const StencilOptions& options = buffers.options;
  const auto body = [&](int parity) {
    return UpdateBody{buffers.fields[parity] + offset,
                      buffers.fields[1 - parity] + offset,
                      buffers.storage.size(),
                      1.0 / (8 * options.halo.radius),
                      surroundings,
                      static_cast<std::int8_t>(options.halo.radius),
                      static_cast<std::int8_t>(options.components),
                      static_cast<std::int16_t>(options.multiply_adds)};
  };
  phase.add_piece(buffers.kernel_axes(piece.extents()), body(0), body(1));
}

}  // namespace partita
