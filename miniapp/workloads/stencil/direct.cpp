// halo: direct. There is no exchange: the update reads across faces through links.
#include <set>

#include "miniapp/backend/ranks.hpp"
#include "miniapp/workloads/stencil/buffers.hpp"
#include "miniapp/workloads/stencil/host_tables.hpp"

namespace partita {
namespace {

using LinkTables = SharedTables<Link>;

struct Slab {
  Box cells;
  Box whole;  // the piece that it was cut from
  std::size_t sides;
  std::size_t below;
  std::size_t above;
};

class BoxLinker {
 public:
  BoxLinker(const StencilBuffers& buffers, int partition, LinkTables& tables)
      : buffers_(buffers),
        partition_(partition),
        tables_(tables),
        regions_(buffers.plan.ghosts[partition]) {
    regions_.push_back({buffers.layout()[partition].box,
                        {},
                        {1, 1, 1},
                        partition,
                        march_});  // for a box of several pieces
    const std::vector<FineGhostRegion>& means = buffers.plan.fine_ghosts[partition];
    for (std::size_t n = 0; n < means.size(); ++n)
      regions_.push_back({means[n].cells, {}, {1, 1, 1}, buffers.means.block_of(partition, n), 0});
  }

  std::vector<Slab> slabs() const {
    std::vector<Slab> found;
    for (const Box& whole : buffers_.pieces(buffers_.layout()[partition_].box)) {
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
  // A slab ends wherever a neighbour to its side starts or ends, as each coarse cell does.
  std::set<std::int64_t> slab_ends(const Box& whole) const {
    std::set<std::int64_t> ends{whole.hi[march_] + 1};
    const auto end_at = [&](std::int64_t end) {
      if (end > whole.lo[march_] && end <= whole.hi[march_]) ends.insert(end);
    };
    for (const GhostRegion& region : regions_) {
      if (region.axis == march_) continue;
      const std::int64_t first = region.cells.lo[march_];
      const std::int64_t last = region.cells.hi[march_];
      end_at(first);
      end_at(last + 1);
      const std::int64_t ratio = region.ratios[march_];
      if (region.is_coarser())
        for (auto coarse = ceil_div(first, ratio); coarse * ratio <= last; ++coarse)
          end_at(coarse * ratio);
    }
    return ends;
  }

  std::vector<Link> side_links(Box slab) const {
    slab.hi[march_] = slab.lo[march_];
    std::vector<Link> table{Link::to(0, buffers_.storage.strides(partition_)[march_])};
    for (int layer = 0; layer < buffers_.options.halo.widest(); ++layer)
      for (int axis = 0; axis < std::max(1, dimensions_ - 1); ++axis)
        for (const int side : {-1, +1}) append_layer(slab, axis, side, layer, table);
    return table;
  }

  std::vector<Link> end_links(const Box& whole, int side) const {
    std::vector<Link> table;
    for (int layer = 0; layer < buffers_.options.halo.widest() && dimensions_ > 1; ++layer)
      append_layer(whole, march_, side, layer, table);
    return table;
  }

  void append_layer(const Box& box, int axis, int side, int layer, std::vector<Link>& table) const {
    const Storage& storage = buffers_.storage;
    Point outward{};
    outward[axis] = std::int64_t{side} * layer;
    const Box cells = shifted(beyond_face(box, axis, side, 1), outward);
    const std::size_t start = table.size();
    for_each_point(cells, [&](const Point& cell) {
      table.push_back(Link::to(Storage::zero_cell - storage.offset(partition_, cell), 0));
    });
    for (const GhostRegion& region : regions_) {
      if (!intersects(cells, region.cells)) continue;
      const int source = !region.is_coarser() ? buffers_.block_to_read(region) : region.source;
      const std::int64_t step = !region.is_coarser() ? storage.strides(source)[march_] : 0;
      for_each_point(intersection(cells, region.cells), [&](const Point& cell) {
        const std::int64_t shift =
            storage.offset(source, region.source_cell(cell)) - storage.offset(partition_, cell);
        table[start + offset_in(cells, cell)] = Link::to(shift, step);
      });
    }
  }

  const StencilBuffers& buffers_;
  int partition_;
  LinkTables& tables_;
  std::vector<GhostRegion> regions_;
  int dimensions_ = buffers_.layout().dimensions();
  int march_ = dimensions_ == 2 ? 1 : 2;
};

using DirectBox = std::conditional_t<on_gpu, LinkedBox, HostLinkedBox>;

struct DirectTables {
  Array<Link> links;
  HostTables host;
};

}  // namespace

std::shared_ptr<void> add_direct_update(Program& program, const StencilBuffers& buffers,
                                        const std::vector<int>& partitions) {
  if (ranks::largest(buffers.storage.size()) >= Link::most_shift / 2)
    throw Unsupported("halo: direct takes fields of at most 2^35 cells");
  LinkTables tables;
  std::vector<std::vector<Slab>> slabs;
  slabs.reserve(partitions.size());
  for (const int p : partitions) slabs.push_back(BoxLinker(buffers, p, tables).slabs());
  const auto owned = std::make_shared<DirectTables>();
  owned->links = upload("stencil links", tables.all());
  const Link* links = owned->links.data();

  std::vector<UpdatePiece<DirectBox>> pieces;
  for (std::size_t task = 0; task < partitions.size(); ++task) {
    const std::array<int, 3> strides = buffers.kernel_strides(partitions[task]);
    for (const Slab& slab : slabs[task]) {
      const Point extents = buffers.kernel_axes(slab.cells.extents());
      // A 1-D box has no ends along k.
      const Box whole = buffers.layout().dimensions() == 1
                            ? grown(slab.whole, buffers.options.halo.widest(), 3)
                            : slab.whole;
      const std::int64_t k = buffers.kernel_axes(slab.cells.lo)[2];
      const LinkedBox box{links + slab.sides,
                          links + slab.below,
                          links + slab.above,
                          strides[1],
                          strides[2],
                          static_cast<int>(extents[0]),
                          static_cast<int>(extents[1]),
                          static_cast<int>(buffers.kernel_axes(whole.lo)[2] - k),
                          static_cast<int>(buffers.kernel_axes(whole.hi)[2] + 1 - k)};
      pieces.push_back({partitions[task], slab.cells, DirectBox{box}});
    }
  }
  describe_for_host(buffers, pieces, owned->host);
  add_update(program, buffers, partitions, pieces);
  return owned;
}

}  // namespace partita
