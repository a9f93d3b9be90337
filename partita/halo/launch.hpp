// The launches of an exchange, for some fields.
#pragma once

#include "partita/halo/exchange.hpp"
#include "partita/halo/small_copies.hpp"
#include "partita/launch/patterns.hpp"

namespace partita::detail {

inline const std::string halo_fill_label = "partita::halo fill";
inline const std::string halo_average_label = "partita::halo average down";
inline const std::string halo_pack_label = "partita::halo pack";
inline const std::string halo_unpack_label = "partita::halo unpack";

template <class Fields>
struct ExchangeLaunch {
  const HaloExchange& exchange;
  Fields fields;
  ExchangeBuffer& buffer;

  // Gives the stage's kernels for Views [first, end), in their order, to on_regions(pieces, chunks)
  // and on_cells(kernel, first_cell, end_cell).
  template <class OnRegions, class OnCells>
  void for_each_kernel(const StageTables& stage, int first, int end, const OnRegions& on_regions,
                       const OnCells& on_cells) const {
    if (const ChunkRange chunks = stage.regions.of_views(first, end); chunks.count > 0) {
      if (stage.regions.has_only_copies())
        on_regions(pieces_of<RegionWork::copies>(stage.regions), chunks);
      else
        on_regions(pieces_of<RegionWork::all_but_slopes>(stage.regions), chunks);
    }
    if (const std::vector<int>& cells = stage.plan->split_cells.first; cells[first] < cells[end])
      on_cells(FillSplitCells<Fields>{fields, stage.split_cells.data(), exchange.split_parts.data(),
                                      buffer.bytes()},
               cells[first], cells[end]);
    if constexpr (Fields::any_has_slopes)
      if (const ChunkRange chunks = stage.slopes.of_views(first, end); chunks.count > 0)
        on_regions(pieces_of<RegionWork::slopes>(stage.slopes), chunks);
  }

  template <class Emit>
  void emit_views(const Space& space, const StageTables& stage, int first, int end,
                  const Emit& emit) const {
    for_each_kernel(
        stage, first, end,
        [&](const auto& pieces, const ChunkRange& chunks) {
          using Copies = RegionPieces<Fields, RegionWork::copies>;
          if constexpr (on_gpu && std::is_same_v<decltype(pieces), const Copies&>) {
            if (stage.regions.leaves_lanes_idle(fields.contents.bytes_per_cell)) {
              const SmallCopies<Fields> copies{{pieces, chunks.chunks, chunks.count}};
              return emit(copies.policy(space), copies);
            }
          }
          with_fused_source(space, chunks, pieces,
                            [&](const auto& source) { emit_range(space, source, emit); });
        },
        [&](const auto& kernel, int first_cell, int end_cell) {
          emit(IntRange(space, first_cell, end_cell), kernel);
        });
  }

  template <class Emit>
  void emit_stage(const Space& space, const StageTables& stage, const Emit& emit) const {
    emit_views(space, stage, 0, stage.plan->views(), emit);
  }

  // One View's kernels, as nodes of a graph.
  template <class Append>
  void append_view(const StageTables& stage, int view, const Append& append) const {
    if constexpr (on_gpu)
      emit_views(Space(), stage, view, view + 1, append);
    else if (!stage.plan->is_empty(view))
      append(IntRange(Space(), 0, 1),
             std::function([own = *this, &stage, view](int) { own.run_view(stage, view); }));
  }

  // On a host's calling thread. If the View has only regions, these may be some of their chunks.
  void run_view(const StageTables& stage, int view, std::int64_t first = 0,
                std::optional<std::int64_t> end = {}) const {
    const auto run_chunks = [&](const auto& pieces, const ChunkRange& chunks) {
      const PieceTable<std::decay_t<decltype(pieces)>> table{pieces, chunks.chunks, chunks.count};
      for (std::int64_t chunk = first; chunk < end.value_or(chunks.count); ++chunk)
        run_lane(table, chunk, 0);
    };
    for_each_kernel(stage, view, view + 1, run_chunks, [](const auto& kernel, int cell, int last) {
      while (cell < last) kernel(cell++);
    });
  }

  void begin(const Space& space, const std::string& label) const {
    begin(space, label, exchange.local);
  }

  void begin(const Space& space, const std::string& label, const StageTables& local) const {
    emit_stage(space, exchange.pack, LaunchFor{halo_pack_label});
    buffer.post(space, fields.contents);
    emit_stage(space, local, LaunchFor{label});
  }

  void end(const Space& space) const {
    buffer.wait(space);
    emit_stage(space, exchange.unpack, LaunchFor{halo_unpack_label});
  }

  template <RegionWork Work>
  RegionPieces<Fields, Work> pieces_of(const RegionTable& table) const {
    return {fields,
            table.regions(),
            exchange.shapes.on_device.data(),
            buffer.bytes(),
            exchange.masks.data(),
            exchange.plan.prolongation,
            table.is_in_host_cache(fields.contents.bytes_per_cell)};
  }
};

template <class Fields>
ExchangeLaunch(const HaloExchange&, Fields, ExchangeBuffer&) -> ExchangeLaunch<Fields>;

}  // namespace partita::detail
