// What a halo knows of each of this rank's Views, in the View's own indices.
#pragma once

#include "partita/detail/halo_mesh.hpp"
#include "partita/detail/pack_record.hpp"
#include "partitions/halo_plan.hpp"

namespace partita::detail {

class HaloViews {
 public:
  using Regions = std::vector<std::vector<Box>>;  // for each View

  // `own` is this rank's share of the mesh, and `plan` is its plan.
  HaloViews(const HaloMesh& mesh, const HaloSpec& spec, const Layout& own, const HaloPlan& plan,
            std::vector<int> own_boxes);

  const std::vector<int>& own_boxes() const { return own_boxes_; }
  int view_of(int partition) const { return view_of_[partition]; }

  // Why a pack does not fit the boxes; empty if it does.
  std::string misfit(const PackRecord& pack) const;

  // Of a pack that fits. Only the Views of empty boxes say nothing about it.
  std::optional<int> components(const PackRecord& pack) const;

  std::vector<Box> cells() const;
  std::vector<Box> interior() const;
  Regions rim() const;
  Regions outside() const;
  Regions outside(int axis, int side) const;

 private:
  static constexpr Box nothing{{0, 0, 0}, {-1, -1, -1}};

  struct Geometry {
    Box cells = nothing;
    Box interior = nothing;
    Box domain = nothing;  // as far as the View goes
  };

  std::vector<Box> ghost_cover_of(const Geometry& view) const;
  std::vector<Box> outside(const Geometry& view) const;

  std::vector<int> own_boxes_;
  std::vector<int> view_of_;
  std::vector<Geometry> views_;
  std::vector<FieldShape::Cells> extents_;  // all 0 for an empty box
  Point widths_;
  bool corners_;
  int dimensions_;
  std::array<bool, 3> may_lack_axis_;
};

}  // namespace partita::detail
