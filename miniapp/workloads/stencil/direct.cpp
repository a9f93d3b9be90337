#include "miniapp/workloads/stencil/direct.hpp"

#include "miniapp/workloads/stencil/links.hpp"

namespace partita {
namespace {

// What the halo's kernels take in place of a pack.
struct CompactField : ExchangedField<double> {
  double* values;
  std::int64_t component_stride;
  const DirectFields::ViewPlace* sources;
  const DirectFields::ViewPlace* targets;

  KOKKOS_FORCEINLINE_FUNCTION ComponentWindows<double> at(
      const DirectFields::ViewPlace& place) const {
    return {{values + place.offset, {place.strides[0], place.strides[1], place.strides[2]}},
            component_stride};
  }
  KOKKOS_FORCEINLINE_FUNCTION ComponentWindows<double> source(int b) const {
    return at(sources[b]);
  }
  KOKKOS_FORCEINLINE_FUNCTION ComponentWindows<double> target(int b) const {
    return at(targets[b]);
  }
};

using DirectBox = std::conditional_t<on_gpu, LinkedBox, HostLinkedBox>;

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
      halo_(mesh.halo_outline(/*corners=*/false)),
      buffers_{options, make_fields(options)} {}

// It numbers the frames too.
StencilFields DirectFields::make_fields(const StencilOptions& options) {
  const int boxes = mesh_.layout().size();
  const ExchangeOutline stored = halo_.beside_gather();
  std::vector<bool> has_frame(boxes);
  for (const auto* stage : {&stored.local, &stored.unpack})
    for (const ExchangeOutline::Task& task : *stage) has_frame[task.number] = true;
  std::vector<Box> frames;
  for (int b = 0; b < boxes; ++b) {
    frames_.push_back(has_frame[b] ? boxes + static_cast<int>(frames.size()) : no_frame);
    if (has_frame[b]) frames.push_back(mesh_.frames()[b]);
  }
  const Storage storage =
      Storage::compact(mesh_.layout(), options.components, overrun(options), frames);
  if (ranks::largest(storage.size / options.components) >= Link::most_shift / 2)
    throw Unsupported("halo: direct takes fields of at most 2^35 cells");
  return {make_field("stencil even", storage), make_field("stencil odd", storage)};
}

const DirectFields::ViewPlace* DirectFields::places_of_views(bool in_frames) {
  std::vector<ViewPlace> places(frames_.size());
  for (int b = 0; b < mesh_.layout().size(); ++b) {
    if (in_frames && frames_[b] == no_frame) continue;
    const StoredBlock& block = buffers_.blocks[in_frames ? frames_[b] : b];
    const Point strides = block.strides(mesh_.layout().dimensions());
    places[b] = {block.offset(mesh_.frames()[b].lo),
                 {1, static_cast<int>(strides[1]), static_cast<int>(strides[2])}};
  }
  return tables_.add("places of Views", places);
}

Exchanged DirectFields::exchanged(int even_field, const ViewPlace* targets) const {
  const int components = buffers_.options.components;
  Exchanged all{buffers_.fields[even_field].number, components, sizeof(double), seed_at, {}};
  for (const int parity : {even_field, 1 - even_field}) {
    const Field<double>& field = buffers_.fields[parity];
    all.by_parity.push_back(Exchanged::maker(CompactField{{0, components},
                                                          field.values.data(),
                                                          field.storage->size / components,
                                                          in_boxes_,
                                                          targets}));
  }
  return all;
}

// The field that a step reads is filled, and the one that it writes is averaged down.
StencilUpdate DirectFields::update() {
  return {KernelKind::tuned, exchanged(0, in_frames_), exchanged(1, in_boxes_),
          [this](const std::vector<int>& boxes) { return make_phase(boxes); }};
}

std::shared_ptr<Phase> DirectFields::make_phase(const std::vector<int>& boxes) {
  SharedTables<Link> links;
  std::vector<std::vector<Slab>> slabs;
  slabs.reserve(boxes.size());
  for (const int b : boxes) {
    std::vector<LinkedRegion> regions;
    const Box& frame = mesh_.frames()[b];
    if (frames_[b] != no_frame) regions.push_back({frame, buffers_.blocks[frames_[b]]});
    for (const auto& [cells, source, shift] : halo_.copies(b)) {
      const Box to_source = shifted({shift, shift}, mesh_.frames()[source].lo);
      regions.push_back({shifted(cells, frame.lo), buffers_.blocks[source],
                         shifted(to_source, negated(frame.lo)).lo});
    }
    slabs.push_back(BoxLinker(buffers_, b, std::move(regions), links).slabs());
  }
  const Link* const all_links = tables_.add("stencil links", links.all());

  std::vector<UpdatePiece<DirectBox>> pieces;
  for (std::size_t task = 0; task < boxes.size(); ++task)
    for (const Slab& slab : slabs[task])
      pieces.push_back(
          {boxes[task], slab.cells, DirectBox{linked_box(buffers_, boxes[task], slab, all_links)}});
  describe_for_host(buffers_, pieces, host_tables_.emplace_back());
  return update_phase(buffers_, boxes, pieces);
}

}  // namespace partita
