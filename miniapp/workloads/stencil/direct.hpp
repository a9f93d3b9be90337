// halo: direct, by hand. The fields have no ghost cells, and the update reads across faces through
// links. A neighbour of the same level and rank is read in place. The halo puts any other into a
// frame, which is a further block that only such a box has.
#pragma once

#include <deque>

#include "miniapp/workloads/stencil/host_tables.hpp"
#include "miniapp/workloads/stencil/step.hpp"

namespace partita {

class DirectFields {
 public:
  DirectFields(Mesh& mesh, const StencilOptions& options);

  // A host's sweep reads past the ends of a box, where another's cells might be changing.
  static int overrun(const StencilOptions& options) { return on_gpu ? 0 : options.radius(); }

  const StencilBuffers& buffers() const { return buffers_; }

  // This object must outlive the program.
  StencilUpdate update();

  // Where index (0, 0, 0) of a halo's View would lie in a block.
  struct ViewPlace {
    std::int64_t offset;
    int strides[3];
  };

 private:
  static constexpr int no_frame = -1;

  StencilFields make_fields(const StencilOptions& options);
  const ViewPlace* places_of_views(bool in_frames);
  Exchanged exchanged(int even_field, const ViewPlace* targets) const;
  std::shared_ptr<Phase> make_phase(const std::vector<int>& boxes);

  Mesh& mesh_;
  const HaloOutline& halo_;
  std::vector<int> frames_;  // their numbers as blocks, by partition
  StencilBuffers buffers_;
  DeviceTables tables_;
  std::deque<HostTables> host_tables_;  // of each phase
  const ViewPlace* in_boxes_ = places_of_views(/*in_frames=*/false);
  const ViewPlace* in_frames_ = places_of_views(/*in_frames=*/true);
};

}  // namespace partita
