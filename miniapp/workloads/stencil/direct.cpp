#include "miniapp/workloads/stencil/direct.hpp"

#include "miniapp/fields/cells.hpp"
#include "miniapp/workloads/stencil/host_tables.hpp"
#include "miniapp/workloads/stencil/links.hpp"

namespace partita {
namespace {

// What the halo's kernels take in place of a pack.
struct CompactField : detail::ExchangedField<double> {
  double* values;
  std::int64_t component_stride;
  const DirectFields::ViewPlace* sources;
  const DirectFields::ViewPlace* targets;

  KOKKOS_FORCEINLINE_FUNCTION detail::ComponentWindows<double> at(
      const DirectFields::ViewPlace& place) const {
    return {{values + place.offset, {place.strides[0], place.strides[1], place.strides[2]}},
            component_stride};
  }
  KOKKOS_FORCEINLINE_FUNCTION detail::ComponentWindows<double> source(int b) const {
    return at(sources[b]);
  }
  KOKKOS_FORCEINLINE_FUNCTION detail::ComponentWindows<double> target(int b) const {
    return at(targets[b]);
  }
};

// The regions of one box's fill that are copies from a box of this rank.
void append_regions_in_place(const Mesh& mesh, const detail::ExchangePlan& fill,
                             const Storage& storage, int box, std::vector<LinkedRegion>& found) {
  const auto on_level = [&](const detail::BlockCell& cell) {
    const Point index{cell.index[0], cell.index[1], cell.index[2]};
    return shifted({index, index}, mesh.frames()[cell.block].lo);
  };
  const detail::ListByView<detail::Region>& all = fill.local.regions;
  for (int n = all.first[box]; n < all.first[box + 1]; ++n) {
    const detail::Region& region = all.items[n];
    if (!fill.is_plain_copy(region)) continue;
    const auto [i, j, k] = fill.shapes[region.shape].extent;
    const Point first = on_level(region.to).lo;
    found.push_back({shifted(box_of_size({i, j, k}), first), storage.block(region.from.block),
                     shifted(on_level(region.from), negated(first)).lo});
  }
}

using DirectBox = std::conditional_t<on_gpu, LinkedBox, HostLinkedBox>;

struct DirectTables {
  Array<Link> links;
  HostTables host;
};

LinkedBox linked_box(const StencilBuffers& buffers, int partition, const Slab& slab,
                     const Link* links) {
  const std::array<int, 3> strides = buffers.kernel_strides(partition);
  const Point extents = buffers.kernel_axes(slab.cells.extents());
  // A 1-D box has no ends along k.
  const Box whole = buffers.layout.dimensions() == 1
                        ? grown(slab.whole, buffers.options.radius(), 3)
                        : slab.whole;
  const std::int64_t k = buffers.kernel_axes(slab.cells.lo)[2];
  return {links + slab.sides,
          links + slab.below,
          links + slab.above,
          strides[1],
          strides[2],
          static_cast<int>(extents[0]),
          static_cast<int>(extents[1]),
          static_cast<int>(buffers.kernel_axes(whole.lo)[2] - k),
          static_cast<int>(buffers.kernel_axes(whole.hi)[2] + 1 - k)};
}

}  // namespace

DirectFields::DirectFields(Mesh& mesh, const StencilOptions& options)
    : mesh_(mesh),
      fill_(mesh.fill_plan(/*corners=*/false)),
      storage_(mesh.layout(), overrun(options), number_frames()),
      buffers_{options, mesh.layout(), storage_.blocks(), {}} {
  if (ranks::largest(storage_.size()) >= Link::most_shift / 2)
    throw Unsupported("halo: direct takes fields of at most 2^35 cells");
  buffers_.fields = {make_field("stencil even", storage_, options.components),
                     make_field("stencil odd", storage_, options.components)};
}

std::vector<Box> DirectFields::number_frames() {
  const detail::ExchangeStage stored = detail::stage_beside_gather(fill_);
  const int boxes = mesh_.layout().size();
  std::vector<Box> frames;
  frames_.assign(boxes, no_frame);
  for (int b = 0; b < boxes; ++b) {
    if (stored.is_empty(b) && fill_.unpack.is_empty(b)) continue;
    frames_[b] = boxes + static_cast<int>(frames.size());
    frames.push_back(mesh_.frames()[b]);
  }
  return frames;
}

Array<DirectFields::ViewPlace> DirectFields::places_of_views(bool in_frames) const {
  std::vector<ViewPlace> places(frames_.size());
  for (int b = 0; b < mesh_.layout().size(); ++b) {
    if (in_frames && frames_[b] == no_frame) continue;
    const StoredBlock block = storage_.block(in_frames ? frames_[b] : b);
    const Point strides = block.strides(mesh_.layout().dimensions());
    places[b] = {block.offset(mesh_.frames()[b].lo),
                 {1, static_cast<int>(strides[1]), static_cast<int>(strides[2])}};
  }
  return upload("places of Views", places);
}

Exchanged DirectFields::exchanged(int even_field, const Array<ViewPlace>& targets) const {
  const int components = buffers_.options.components;
  std::vector<detail::HaloFields<CompactField>> by_parity;
  for (const int field : {even_field, 1 - even_field})
    by_parity.push_back(detail::list_of(CompactField{{0, components},
                                                     buffers_.fields[field].data(),
                                                     storage_.size(),
                                                     in_boxes_.data(),
                                                     targets.data()}));
  return {numbers_[even_field], components, sizeof(double),
          [by_parity](const ExchangeRound& round) {
            return exchange_phases(round, by_parity, seed_at);
          }};
}

// The field that a step reads is filled, and the one that it writes is averaged down.
StencilUpdate DirectFields::update() {
  return {KernelKind::tuned, exchanged(0, in_frames_), exchanged(1, in_boxes_),
          [this](Program& program, const std::vector<int>& boxes) { add_phase(program, boxes); }};
}

void DirectFields::add_phase(Program& program, const std::vector<int>& boxes) {
  SharedTables<Link> links;
  std::vector<std::vector<Slab>> slabs;
  slabs.reserve(boxes.size());
  for (const int b : boxes) {
    std::vector<LinkedRegion> regions;
    if (frames_[b] != no_frame) regions.push_back({mesh_.frames()[b], storage_.block(frames_[b])});
    append_regions_in_place(mesh_, fill_, storage_, b, regions);
    slabs.push_back(BoxLinker(buffers_, b, std::move(regions), links).slabs());
  }
  const auto tables = std::make_shared<DirectTables>();
  tables_.push_back(tables);
  tables->links = upload("stencil links", links.all());

  std::vector<UpdatePiece<DirectBox>> pieces;
  for (std::size_t task = 0; task < boxes.size(); ++task)
    for (const Slab& slab : slabs[task])
      pieces.push_back({boxes[task], slab.cells,
                        DirectBox{linked_box(buffers_, boxes[task], slab, tables->links.data())}});
  describe_for_host(buffers_, pieces, tables->host);
  add_update(program, buffers_, boxes, pieces);
}

}  // namespace partita
