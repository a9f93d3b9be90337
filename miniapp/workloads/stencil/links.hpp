// Makes the links of halo: direct from the regions of a halo's fill.
#pragma once

#include <set>

#include "miniapp/workloads/stencil/buffers.hpp"
#include "miniapp/workloads/stencil/shared_tables.hpp"

namespace partita {

// Cells beyond a box that are read from one block, each at its index plus `shift`.
struct LinkedRegion {
  Box cells;
  StoredBlock source;
  Point shift{};
};

struct Slab {
  Box cells;
  Box whole;          // the piece that it was cut from
  std::size_t sides;  // these three are places in the table of links
  std::size_t below;
  std::size_t above;
};

class BoxLinker {
 public:
  // Where regions overlap, the later one holds. A neighbour that lies in none is 0.
  BoxLinker(const StencilBuffers& buffers, int partition, std::vector<LinkedRegion> regions,
            SharedTables<Link>& tables)
      : buffers_(buffers), partition_(partition), tables_(tables), regions_(std::move(regions)) {
    regions_.push_back({own_.cells, own_});  // for a box of several pieces
  }

  std::vector<Slab> slabs() const {
    std::vector<Slab> found;
    for (const Box& whole : buffers_.pieces(partition_)) {
      const std::size_t below = tables_.add(end_links(whole, -1));
      const std::size_t above = tables_.add(end_links(whole, +1));
      Box cells = whole;
      for (const std::int64_t end : slab_ends(whole)) {
        cells.hi[march_] = end - 1;
        found.push_back({cells, whole, tables_.add(side_links(cells)), below, above});
        cells.lo[march_] = end;
      }
    }
    return found;
  }

 private:
  // A slab ends wherever a neighbour to its side starts or ends.
  std::set<std::int64_t> slab_ends(const Box& whole) const {
    std::set<std::int64_t> ends{whole.hi[march_] + 1};
    for (const LinkedRegion& region : regions_)
      for (const std::int64_t end : {region.cells.lo[march_], region.cells.hi[march_] + 1})
        if (end > whole.lo[march_] && end <= whole.hi[march_]) ends.insert(end);
    return ends;
  }

  std::vector<Link> side_links(Box slab) const {
    slab.hi[march_] = slab.lo[march_];
    std::vector<Link> table{Link::to(0, own_.strides(dimensions_)[march_])};
    for (int layer = 0; layer < buffers_.options.radius(); ++layer)
      for (int axis = 0; axis < std::max(1, dimensions_ - 1); ++axis)
        for (const int side : {-1, +1}) append_layer(slab, axis, side, layer, table);
    return table;
  }

  std::vector<Link> end_links(const Box& whole, int side) const {
    std::vector<Link> table;
    for (int layer = 0; layer < buffers_.options.radius() && dimensions_ > 1; ++layer)
      append_layer(whole, march_, side, layer, table);
    return table;
  }

  void append_layer(const Box& box, int axis, int side, int layer, std::vector<Link>& table) const {
    Point outward{};
    outward[axis] = std::int64_t{side} * layer;
    const Box cells = shifted(beyond_face(box, axis, side, 1), outward);
    const std::size_t start = table.size();
    for_each_point(cells, [&](const Point& cell) {
      table.push_back(Link::to(Storage::zero_cell - own_.offset(cell), 0));
    });
    for (const LinkedRegion& region : regions_) {
      if (!intersects(cells, region.cells)) continue;
      const std::int64_t step = region.source.strides(dimensions_)[march_];
      for_each_point(intersection(cells, region.cells), [&](const Point& cell) {
        const std::int64_t place = region.source.offset(shifted({cell, cell}, region.shift).lo);
        table[start + offset_in(cells, cell)] = Link::to(place - own_.offset(cell), step);
      });
    }
  }

  const StencilBuffers& buffers_;
  int partition_;
  SharedTables<Link>& tables_;
  std::vector<LinkedRegion> regions_;
  StoredBlock own_ = buffers_.blocks[partition_];
  int dimensions_ = buffers_.layout.dimensions();
  int march_ = dimensions_ == 2 ? 1 : 2;
};

}  // namespace partita
