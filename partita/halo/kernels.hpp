// A halo's kernels. The fields travel with the launch, and each region finds its Views in them.
#pragma once

#include "partita/halo/field.hpp"
#include "partita/halo/region_table.hpp"
#include "partita/halo/slopes.hpp"
#include "partita/launch/chunk_kernels.hpp"

namespace partita::detail {

// Each has a kernel of its own, so that plain copies need fewer registers.
enum class RegionWork { copies, all_but_slopes, slopes };

template <class Fields, RegionWork Work>
struct RegionPieces {
  Fields fields;
  const Region* regions;
  const TiledShape* shapes;
  BufferBytes buffer;
  const std::uint8_t* masks;
  Prolongation prolongation;
  bool is_in_cache;  // of a host

  struct Body {
    struct Tiling : TiledShape::Tiling {
      static constexpr unsigned resident_threads = Work == RegionWork::copies ? 1536 : 1024;
    };

    const RegionPieces& all;
    Region region;
    const TiledShape& shape;

    template <class Cells>
    PARTITA_TILE_LOOP void operator()(const Cells& cells) const {
      const std::uint8_t axes[3]{shape.axes[0], shape.axes[1], shape.axes[2]};
      all.fields.all.for_each([&](auto /*number*/, const auto& field) {
        const auto from = source_at(field, region.from, all.buffer);
        auto to = target_at(field, region.to, all.buffer);
        if (Work != RegionWork::copies && shape.mirrored != 0)
          to = to.back_from(shape.last_if_mirrored);
        const std::uint8_t* const has_value = mask_of(from.window);
        const auto read = from.along(axes);
        const auto filled = to.along(axes);
        PARTITA_KEEP_LOOP
        for (int c = 0; c < field.count; ++c)
          fill(read[c], has_value, filled[c], cells,
               Work != RegionWork::copies && shape.mirrored != 0 &&
                   field.changes_sign(c, shape.mirrored));
      });
    }

    template <class T>
    KOKKOS_FORCEINLINE_FUNCTION const std::uint8_t* mask_of(const Window<T>& patch) const {
      if (Work != RegionWork::slopes || region.first_mask < 0) return nullptr;
      const int* const index = region.from.index;
      return all.masks + region.first_mask + (&patch(index[0], index[1], index[2]) - patch.first);
    }

    template <class T, class Cells>
    KOKKOS_FORCEINLINE_FUNCTION void fill(const Window<T>& from,
                                          [[maybe_unused]] const std::uint8_t* has_value,
                                          const Window<T>& to, const Cells& cells,
                                          [[maybe_unused]] bool changes_sign) const {
      using Kind = RegionShape::Kind;
      if constexpr (Work == RegionWork::copies) {
        HaloCopy<T>::between(from, to)(cells);
      } else if constexpr (Work == RegionWork::all_but_slopes) {
        if (shape.kind == Kind::copy) HaloCopy<T>::between(from, to)(cells);
        if (shape.kind == Kind::parents) ParentCopy<T>{from, to, shape.refinement}(cells);
        if constexpr (has_mean<T>) {
          const Divisor* ratio = shape.refinement.ratio;
          if (shape.kind == Kind::means)
            Restriction<T>{from, to, {ratio[0].value(), ratio[1].value(), ratio[2].value()}}(cells);
          if (changes_sign)
            cells.for_each([&](int i, int j, int k) { to(i, j, k) = opposite(to(i, j, k)); });
        }
      } else if constexpr (has_slopes<T>) {
        SlopedProlongation<T>{from,
                              has_value,
                              to,
                              shape.refinement,
                              shape.extent,
                              shape.has_axis,
                              all.prolongation == Prolongation::mc,
                              changes_sign ? -1.0 : 1.0}(cells);
      }
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Piece<Body> operator[](int number) const {
    const Region region = regions[number];
    const TiledShape& shape = in_global_memory(shapes)[region.shape];
    return {{*this, region, shape}, {shape.tiling}};
  }

  // A very small face would be done before a CPU could foresee its rows.
  void prefetch_on_host(int number) const {
    constexpr int most_cells = 32;
    if (is_in_cache) return;
    const Region& region = regions[number];
    const TiledShape& shape = shapes[region.shape];
    if (shape.cells > most_cells || shape.kind != RegionShape::Kind::copy) return;
    std::array<int, 3> extent{};
    for (int n = 0; n < 3; ++n) extent[shape.axes[n]] = shape.extent[n];
    fields.all.on_host([&](const auto& field) {
      for (int c = 0; c < field.count; ++c) {
        source_at(field, region.from, buffer)[c].prefetch_on_host(extent);
        target_at(field, region.to, buffer)[c].prefetch_on_host(extent);
      }
    });
  }
};

template <class Fields>
struct FillSplitCells {
  Fields fields;
  const SplitCell* cells;
  const SplitCell::Part* parts;
  BufferBytes buffer;

  PARTITA_NOINLINE_ON_HOST void operator()(int number) const {
    fields.all.for_each([&](auto /*number*/, const auto& field) { fill(field, cells[number]); });
  }

  template <class Field>
  KOKKOS_FUNCTION void fill([[maybe_unused]] const Field& field,
                            [[maybe_unused]] const SplitCell& cell) const {
    using T = typename Field::value_type;
    if constexpr (has_mean<T>) {
      for (int c = 0; c < field.count; ++c) {
        MeanOf<T> sum{};
        for (int n = cell.first_part; n < cell.end_part; ++n) {
          const SplitCell::Part& part = parts[n];
          const Restriction<T> children{source_at(field, part.from, buffer)[c],
                                        {},
                                        {part.extent[0], part.extent[1], part.extent[2]}};
          sum += children.sum_of_children(0, 0, 0) * part.cell_volume;
        }
        const auto mean = static_cast<T>(sum / cell.volume);
        *target_at(field, cell.to, buffer)[c].first =
            field.changes_sign(c, cell.mirrored) ? opposite(mean) : mean;
      }
    }
  }
};

}  // namespace partita::detail
