// The table of one launch of an exchange. Like a plan's it holds geometry only, so it serves every
// field.
#pragma once

#include "partita/halo/bodies.hpp"
#include "partita/launch/chunk_table.hpp"
#include "partitions/exchange/owned_layout.hpp"

namespace partita::detail {

// A RegionShape, with the tiling that deals it out.
struct alignas(16) TiledShape {
  using Tiling = BoxTiling<1>;

  TiledShape() = default;
  TiledShape(const RegionShape& shape, int dimensions);

  Tiling tiling;
  std::uint8_t axes[3]{};  // that the tiling's i, j and k follow
  RegionShape::Kind kind{};
  Mirrored mirrored = 0;
  std::uint8_t has_axis[3]{};  // along the tiling's axes, as are the next two
  int extent[3]{};
  Refinement refinement;
  int last_if_mirrored[3]{};
  int chunks = 0;
  int cells = 0;
};

struct TiledShapes {
  TiledShapes() = default;
  TiledShapes(const Space& space, const ExchangePlan& plan);

  std::vector<TiledShape> on_host;
  Array<TiledShape> on_device;
};

// The plan must outlive it, since a host's kernels read the plan's own lists.
class RegionTable {
 public:
  RegionTable() = default;

  // With `mesh`, a host takes the regions by where their Views lie, so only all() is of use.
  RegionTable(const Space& space, const ListByView<Region>& list, const TiledShapes& shapes,
              const OwnedLayout* mesh);

  const Region* regions() const { return regions_.data(); }
  bool has_only_copies() const { return has_only_copies_; }

  // Whether a GPU does better with SmallCopies. A thread that has several components to copy waits
  // for the tables less of its time.
  bool leaves_lanes_idle(std::int64_t bytes_per_cell) const {
    return static_cast<double>(cells_) <
           (bytes_per_cell <= 8 ? 0.85 : 0.6) * lanes * static_cast<double>(first_chunk_.back());
  }

  bool is_in_host_cache(std::int64_t bytes_per_cell) const {
    return cells_of_a_thread_ > 0 && cells_of_a_thread_ * bytes_per_cell <= 1 << 20;
  }

  ChunkRange all() const { return of_views(0, static_cast<int>(first_chunk_.size()) - 1); }
  ChunkRange of_views(int first, int end) const {
    const std::int64_t start = first_chunk_[first];
    return {chunks_.data() + start, on_gpu ? nullptr : &cost_before_[start],
            first_chunk_[end] - start};
  }

 private:
  Array<Region> regions_;
  Array<Chunk> chunks_;
  std::vector<std::int64_t> first_chunk_{0};  // of each View, and the end
  std::vector<double> cost_before_{0};
  std::int64_t cells_ = 0;              // of the regions
  std::int64_t cells_of_a_thread_ = 0;  // of the Views; 0 if they are not known
  bool has_only_copies_ = true;
};

// A copy on a GPU, and on a host the values themselves.
template <class T>
Array<T> for_kernels(const Space& space, const std::string& name, const std::vector<T>& values) {
  if (on_gpu && !values.empty()) return copy_to(space, name, values);
  return Array<T>(const_cast<T*>(values.data()), values.size());
}

}  // namespace partita::detail
