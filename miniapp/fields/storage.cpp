#include "miniapp/fields/storage.hpp"

#include <algorithm>

namespace partita {
namespace {

// A small block is aligned less strictly, so that padding stays a small share.
int alignment_for(double block_cells) {
  constexpr int sector = 4, line = 16;  // of a GPU's memory, in cells
  return block_cells < 128 ? sector : block_cells < 1024 ? line : Storage::alignment;
}

std::int64_t aligned_for(std::int64_t block_cells, std::int64_t offset) {
  const int unit = alignment_for(static_cast<double>(block_cells));
  return ceil_div(offset, unit) * unit;
}

std::int64_t overrun_unit(const Box& block, int dimensions) {
  return dimensions == 3 ? block.extent(0) : 1;
}

}  // namespace

Storage Storage::in_frames(const Layout& layout, const std::vector<Box>& frames, int components) {
  Storage storage{layout, components, {}, 0};
  for (const Box& frame : frames) {
    storage.blocks.push_back({frame, storage.size, frame.cells()});
    storage.size += ceil_div(frame.cells() * components, alignment) * alignment;
  }
  return storage;
}

Storage Storage::compact(const Layout& layout, int components, int overrun,
                         const std::vector<Box>& further) {
  std::vector<StoredBlock> blocks;
  std::int64_t end = zero_cell + 1;
  std::int64_t spare_after = 0;
  const auto add = [&](const Box& box) {
    const std::int64_t spare = overrun * overrun_unit(box, layout.dimensions());
    blocks.push_back({box, aligned_for(box.cells(), end + std::max(spare_after, spare)), 0});
    end = blocks.back().start + box.cells();
    spare_after = spare;
  };
  for (const Partition& partition : layout.partitions()) add(partition.box);
  for (const Box& box : further) add(box);
  const std::int64_t component_stride = aligned_for(end, end + spare_after);
  for (StoredBlock& block : blocks) block.component_stride = component_stride;
  return {layout, components, std::move(blocks), component_stride * components};
}

double Storage::estimate_in_frames(const Layout& layout, int ghosts, int components) {
  double size = 0;
  for (const Partition& partition : layout.partitions())
    size += grown(partition.box, ghosts, layout.dimensions()).volume() * components + alignment;
  return size;
}

double Storage::estimate_compact(const Layout& layout, int overrun) {
  double size = 2 * alignment;
  for (const Partition& partition : layout.partitions()) {
    const Box& box = partition.box;
    size += box.volume() + alignment_for(box.volume()) +
            2.0 * overrun * static_cast<double>(overrun_unit(box, layout.dimensions()));
  }
  return size;
}

}  // namespace partita
