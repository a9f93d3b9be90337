// A halo's launches. The fields travel with the launch, and each region finds its Views in them.
#pragma once

#include "partita/detail/dispatch.hpp"
#include "partita/detail/halo_field.hpp"
#include "partita/detail/patterns.hpp"

namespace partita::detail {

inline const std::string halo_fill_label = "partita::halo fill";
inline const std::string halo_average_label = "partita::halo average down";
inline const std::string halo_pack_label = "partita::halo pack";
inline const std::string halo_unpack_label = "partita::halo unpack";

// A table with only copies has a kernel of its own, which needs fewer registers.
template <class Fields, bool OnlyCopies>
struct RegionPieces {
  Fields fields;
  const HaloRegion* regions;
  const Refinement* refinements;
  MessageBytes messages;

  struct Body {
    struct Tiling : HaloRegion::Tiling {
      static constexpr unsigned resident_threads = OnlyCopies ? 1536 : 1024;
    };

    const RegionPieces& all;
    HaloRegion region;

    template <class Cells>
    PARTITA_TILE_LOOP void operator()(const Cells& cells) const {
      all.fields.for_each([&](const auto& field) {
        const auto from = field.at(region.from, all.messages).along(region.axes);
        const auto to = field.at(region.to, all.messages).along(region.axes);
        PARTITA_KEEP_LOOP
        for (int c = 0; c < field.count; ++c) fill(from[c], to[c], cells);
      });
    }

    template <class T, class Cells>
    KOKKOS_FORCEINLINE_FUNCTION void fill(const Window<T>& from, const Window<T>& to,
                                          const Cells& cells) const {
      if (OnlyCopies || region.kind == HaloRegion::Kind::copy)
        return HaloCopy<T>::between(from, to, 0)(cells);
      const Refinement& refinement = all.refinements[region.refinement];
      if (region.kind == HaloRegion::Kind::prolongation)
        return Prolongation<T>{from, to, 0, refinement}(cells);
      if constexpr (has_mean<T>) {
        const Divisor* ratio = refinement.ratio;
        Restriction<T>{from, to, 0, {ratio[0].value(), ratio[1].value(), ratio[2].value()}}(cells);
      }
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Piece<Body> operator[](int number) const {
    const HaloRegion region = regions[number];
    return {{*this, region}, {region.tiling}};
  }
};

// Calls use(pieces) with the kernel that the table needs.
template <class Fields, class Use>
void with_region_pieces(const RegionTable& table, const Fields& fields,
                        const MessageBytes& messages, const Use& use) {
  const HaloRegion* regions = table.regions.data();
  if (table.has_only_copies())
    use(RegionPieces<Fields, true>{fields, regions, nullptr, messages});
  else
    use(RegionPieces<Fields, false>{fields, regions, table.refinements.data(), messages});
}

template <class Fields, class Emit>
void emit_region_chunks(const Space& space, const RegionTable& table, const ChunkRange& chunks,
                        const Fields& fields, const MessageBytes& messages, const Emit& emit) {
  with_region_pieces(table, fields, messages, [&](const auto& pieces) {
    with_fused_source(space, chunks, pieces,
                      [&](const auto& source) { Dispatch::range(space, source, emit); });
  });
}

template <class Fields, class Emit>
void emit_regions(const Space& space, const RegionTable& table, const Fields& fields,
                  const MessageBytes& messages, const Emit& emit) {
  if (!table.empty()) emit_region_chunks(space, table, table.chunks.all(), fields, messages, emit);
}

template <class Fields>
struct FillSplitCells {
  Fields fields;
  const SplitCell* cells;
  const SplitCell::Part* parts;
  MessageBytes messages;

  KOKKOS_FUNCTION void operator()(int number) const {
    fields.for_each([&](const auto& field) { fill(field, cells[number]); });
  }

  template <class View>
  KOKKOS_FUNCTION void fill([[maybe_unused]] const HaloField<View>& field,
                            [[maybe_unused]] const SplitCell& cell) const {
    using T = typename View::value_type;
    if constexpr (has_mean<T>) {
      for (int c = 0; c < field.count; ++c) {
        MeanOf<T> sum{};
        double volume = 0;
        for (int n = cell.first_part; n < cell.end_part; ++n) {
          const SplitCell::Part& part = parts[n];
          const Restriction<T> children{field.at(part.from, messages)[c],
                                        {},
                                        0,
                                        {part.extent[0], part.extent[1], part.extent[2]}};
          sum += children.sum_of_children(0, 0, 0, 0) * part.cell_volume;
          volume += children.children() * part.cell_volume;
        }
        *field.at(cell.to, messages)[c].first = static_cast<T>(sum / volume);
      }
    }
  }
};

template <class Fields, class Emit>
void emit_split_cells(const Space& space, const HaloExchange& exchange, const Fields& fields,
                      const MessageBytes& messages, const Emit& emit) {
  if (const int count = exchange.split_cells.extent_int(0); count > 0)
    emit(IntRange(space, 0, count), FillSplitCells<Fields>{fields, exchange.split_cells.data(),
                                                           exchange.split_parts.data(), messages});
}

}  // namespace partita::detail
