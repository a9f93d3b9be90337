// For kernels that are tuned by hand, and take a tile of cells or a team in place of one cell.
// <partita/partita.hpp> leaves this header out. See docs/tasks.md.
#pragma once

#include "partita/backend/gpu_api.hpp"
#include "partita/backend/graph_node.hpp"
#include "partita/halo/field.hpp"
#include "partita/launch/cells.hpp"
#include "partita/launch/loop.hpp"
#include "partita/launch/team.hpp"
#include "partita/plan.hpp"

namespace partita {

// The device, and its limits: backend/kokkos.hpp.
using detail::Array, detail::bytes_of, detail::HostSpan, detail::Space;
using detail::Bounds, detail::LightWeight, detail::most_mdrange_blocks, detail::most_teams;
using detail::lanes, detail::on_gpu, detail::on_hip;
using detail::most_scratch_bytes, detail::scratch_alignment, detail::scratch_level;

// What a compiler needs to be told: backend/kokkos.hpp.
using detail::high_product, detail::lesser, detail::vector_lane, detail::vector_length;
using detail::host_prefetch, detail::keep_loop_scalar, detail::prefetch;
using detail::in_global_memory, detail::settled;

// What a body is given: launch/cells.hpp and launch/team.hpp.
using detail::Block, detail::Column, detail::FirstCell, detail::ScratchTeam, detail::SingleThread;
using detail::StridedPointer;

// How a piece of work is divided among threads: launch/tilings.hpp.
using detail::Axes, detail::Extents, detail::even_part, detail::host_grain;
using detail::BlockTiling, detail::BoxTiling, detail::ColumnTiling;

// The table of many pieces: launch/chunk_table.hpp.
using detail::ChunkRange, detail::ChunkTable, detail::PieceSize, detail::SpatialOrder;

// Its launch: launch/chunk_kernels.hpp.
using detail::AppendNode, detail::emit_range, detail::LaunchFor, detail::most_range_block;
using detail::Piece, detail::PieceTable, detail::run_lane, detail::with_fused_source;

// A field that a halo takes in place of a pack, unchecked: halo/field.hpp. It derives from
// ExchangedField, and its source(b) and target(b) give the ComponentWindows of box b's View.
using detail::ComponentWindows, detail::ExchangedField;

#ifdef PARTITA_GPU
// For calls to CUDA or HIP itself, with GPU_API(name): backend/gpu_api.hpp.
namespace gpu {
using detail::gpu::check, detail::gpu::device_of, detail::gpu::Properties, detail::gpu::stream_of;
}
#endif

// As parallel_for on a fused plan. The kernel is compiled for no other strategy.
template <class Kernel>
void fused_parallel_for(const std::string& label, const Plan& plan, const Kernel& kernel) {
  const detail::PlanTables& tables = detail::tables_of(plan);
  if (!tables.uses_chunks())
    throw std::invalid_argument("partita::fused_parallel_for: the plan's strategy is '" +
                                plan.strategy() + "'; use partita::parallel_for");
  if (tables.cells > 0)
    detail::emit_chunks(plan.space(), tables, tables.chunks.all(),
                        detail::in_order_of(plan, kernel), LaunchFor{label});
}

}  // namespace partita
