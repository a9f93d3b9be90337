// halo: direct. Turns slabs' links into the forms that a host reads faster.
#pragma once

#include "miniapp/workloads/stencil/buffers.hpp"
#include "miniapp/workloads/stencil/shared_tables.hpp"

namespace partita {

struct HostTables {
  std::vector<SideStrip> strips;
  SharedTables<ListedNeighbours> lists;
};

using HostSlab = UpdatePiece<HostLinkedBox>;

// A list repays its 24 bytes for each cell only in place of very small slabs.
inline bool lists_neighbours(const StencilBuffers& buffers, const HostSlab& first_slab) {
  return buffers.options.radius() == 1 && first_slab.cells.cells() <= 64 &&
         buffers.layout[first_slab.partition].box.cells() <= 256 &&
         buffers.blocks[0].component_stride <= std::numeric_limits<std::int32_t>::max();
}

inline void append_listed_neighbours(const StencilBuffers& buffers, const HostSlab& slab,
                                     std::vector<ListedNeighbours>& list) {
  const LinkedBox& box = slab.surroundings;
  const double* first =
      buffers.fields[0].values.data() + buffers.blocks[slab.partition].offset(slab.cells.lo);
  for_each_point(box_of_size(buffers.kernel_axes(slab.cells.extents())), [&](const Point& cell) {
    const Site site{first + cell[0] + cell[1] * box.row + cell[2] * box.plane,
                    static_cast<int>(cell[0]), static_cast<int>(cell[1]),
                    static_cast<int>(cell[2])};
    const auto to = [&](const StridedPointer<const double>& neighbour) {
      return static_cast<std::int32_t>(&neighbour[0] - site.cell);
    };
    list.push_back({to(box.neighbour<0>(site, -1)), to(box.neighbour<0>(site, 1)),
                    to(box.neighbour<1>(site, -1)), to(box.neighbour<1>(site, 1)),
                    to(box.neighbour<2>(site, -1)), to(box.neighbour<2>(site, 1))});
  });
}

// The slabs of a box that lists its neighbours become one. All then point into `tables`.
inline void describe_for_host(const StencilBuffers& buffers, std::vector<HostSlab>& slabs,
                              HostTables& tables) {
  std::vector<HostSlab> described;
  std::vector<std::size_t> starts;  // in either table, which may move until it is complete
  for (auto slab = slabs.begin(); slab != slabs.end();) {
    HostSlab& piece = described.emplace_back(*slab);
    HostLinkedBox& box = piece.surroundings;
    const bool is_first = slab == slabs.begin() || slab[-1].partition != piece.partition;
    if (is_first && lists_neighbours(buffers, piece)) {
      std::vector<ListedNeighbours> list;
      for (; slab != slabs.end() && slab->partition == piece.partition; ++slab)
        append_listed_neighbours(buffers, *slab, list);
      piece.cells = buffers.layout[piece.partition].box;
      starts.push_back(tables.lists.add(list));
    } else {
      starts.push_back(tables.strips.size());
      append_side_strips<0>(box, buffers.options.radius(), tables.strips);
      if (box.row != 0) append_side_strips<1>(box, buffers.options.radius(), tables.strips);
      box.strip_count = tables.strips.size() - starts.back();
      ++slab;
    }
  }
  for (std::size_t n = 0; n < described.size(); ++n) {
    HostLinkedBox& box = described[n].surroundings;
    if (box.strip_count > 0)
      box.strips = &tables.strips[starts[n]];
    else
      box.listed = &tables.lists.all()[starts[n]];
  }
  slabs = std::move(described);
}

// A GPU follows the links themselves.
inline void describe_for_host(const StencilBuffers& /*buffers*/,
                              std::vector<UpdatePiece<LinkedBox>>& /*slabs*/,
                              HostTables& /*tables*/) {}

}  // namespace partita
