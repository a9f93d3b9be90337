// What a halo knows of each of this rank's Views, in the View's own indices.
#pragma once

#include "partita/halo/mesh.hpp"
#include "partita/pack/pack_record.hpp"

namespace partita::detail {

class HaloViews {
 public:
  using Regions = std::vector<std::vector<Box>>;  // for each View

  // The mesh must outlive it.
  explicit HaloViews(const HaloMesh& mesh);

  // Why a pack does not fit the boxes; empty if it does. A pack of the faces across an axis may
  // have one more index along any.
  std::string misfit(const PackRecord& pack, std::optional<int> face_axis = {}) const;

  // For a pack that fits the boxes. It is empty if all the boxes are.
  std::optional<int> components(const PackRecord& pack) const;

  const std::vector<FieldShape::Cells>& extents() const { return extents_; }  // in the loop's order
  LoopOrder order() const { return mesh_.order; }

  // Of each View, aligned, and the end. Throws std::invalid_argument unless there is a component.
  std::vector<std::size_t> starts_in_one_array(int components) const;

  bool has_cells() const { return !partitions_.empty(); }
  int dimensions() const { return mesh_.dimensions(); }

  std::vector<Box> cells() const;
  std::vector<Box> interior(const ExchangePlan& fill) const;
  Regions rim(const ExchangePlan& fill) const;
  Regions outside() const;
  Regions outside(int axis, int side) const;

 private:
  std::string find_misfit(const PackRecord& pack, std::optional<int> face_axis) const;

  // The domain, as far as the View of a partition goes.
  Box domain_in_view(int partition) const;
  Box in_view(int partition, const Box& box) const {
    return shifted(box, negated(mesh_.holders[partition].corner));
  }
  std::vector<Box> ghost_cover_of(int partition) const;

  const HaloMesh& mesh_;
  std::vector<Box> domains_;
  std::vector<int> partitions_;             // that this rank owns
  std::vector<FieldShape::Cells> extents_;  // of each View; all 0 for an empty box
  std::uint64_t number_ = PackRecord::next_number();
};

// What one call demands of its fields. Each check throws std::invalid_argument.
struct FieldCheck {
  const char* call;
  const HaloViews& views;
  bool takes_means = false;
  bool takes_slopes = false;
  std::optional<int> face_axis = {};

  // How many the field has, which are `count` or else all.
  int components(const PackRecord& pack, int first, std::optional<int> count) const;

  void require_arithmetic(bool has_mean, bool has_slopes) const;
  void require_vector(const PackRecord& pack, int first) const;
  [[noreturn]] void refuse(const std::string& cause) const;
};

}  // namespace partita::detail
