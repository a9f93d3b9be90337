// A field as a lambda sees it: an ordinary View for each box, on the memory that tuned kernels use.
#pragma once

#include "miniapp/backend/instance.hpp"
#include "miniapp/backend/kokkos.hpp"
#include "miniapp/fields/storage.hpp"
#include "partita/pack.hpp"

namespace partita {

using BoxField = Kokkos::View<double***, Kokkos::LayoutLeft, Kokkos::MemoryUnmanaged>;

// Each partition's own cells, in the indices of its View.
inline std::vector<Box> local_boxes(const Storage& storage, const std::vector<int>& partitions) {
  std::vector<Box> boxes;
  boxes.reserve(partitions.size());
  for (const int p : partitions) {
    const Point corner = storage.block(p).lo;
    boxes.push_back(shifted(storage.box(p), {-corner[0], -corner[1], -corner[2]}));
  }
  return boxes;
}

// Entry n x components + c is component c of the nth of these partitions, with its ghost cells.
inline Pack<BoxField> pack_field(double* field, const Storage& storage,
                                 const std::vector<int>& partitions, int components = 1) {
  std::vector<BoxField> views;
  views.reserve(partitions.size() * components);
  for (const int p : partitions) {
    const Box block = storage.block(p);
    for (int c = 0; c < components; ++c)
      views.emplace_back(field + c * storage.size() + storage.offset(p, block.lo), block.extent(0),
                         block.extent(1), block.extent(2));
  }
  return pack(main_instance().space, views);
}

// Why the library cannot index these boxes, on some rank; empty if it can.
inline std::string obstacle_to_views(const Layout& layout, int ghosts) {
  for (const Partition& partition : layout.whole().partitions())
    if (Storage::block_of(partition.box, ghosts, layout.dimensions()).volume() >=
        std::numeric_limits<int>::max())
      return "a box has more cells than an int can count; layout.max_box chops it";
  return "";
}

}  // namespace partita
