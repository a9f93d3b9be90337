// The boxes that a user gave a halo, checked and ready to be planned.
#pragma once

#include "partita/halo_spec.hpp"
#include "partita/ranks/agreement.hpp"
#include "partitions/exchange/owned_layout.hpp"

namespace partita::detail {

// Its layout leaves out the empty boxes, and has a domain on every level. Its layout, holders and
// rules have their axes in the loop's order.
struct HaloMesh : OwnedLayout {
  struct Owners {
    const std::vector<int>& of_boxes;
    int own_rank;
    int ranks;
  };

  // Both throw as Halo's constructor does. Without owners, this rank has all the boxes.
  HaloMesh(const std::vector<Box>& boxes, const HaloSpec& spec,
           const std::optional<Owners>& owners = {});
  HaloMesh(const Layout& given, const HaloSpec& spec, const std::optional<Owners>& owners = {});

  void put_in_order(LoopOrder wanted);

  // The same boxes, with one more index along one of the program's axes. Throws as Halo::faces
  // does.
  HaloMesh faces(int axis) const;

  Box indices(int partition) const { return rules.indices_of(layout[partition].box); }

  // Throws std::length_error unless an int can count each box's cells, as kernels need.
  void require_int_cells() const;

  int dimensions() const { return has_axis[2] ? 3 : has_axis[1] ? 2 : 1; }

  std::vector<int> numbers;        // of the partitions, in the user's list
  int box_count;                   // of that list
  std::vector<int> own_boxes;      // the same for each View
  HaloRules rules;                 // whose widths are 0 along an axis that the mesh lacks
  std::array<bool, 3> has_axis{};  // in the program's order, as is the next

  // Whether a list of boxes may lack an axis along which it is given ghosts all the same.
  std::array<bool, 3> may_lack_axis{};

 private:
  void add(const Box& box, int level, int number);
  void settle_domains(const Layout& given, const HaloSpec& spec);
  void require_fit_together();
  void deal(const std::optional<Owners>& owners);
};

// All that the ranks must give a halo alike.
std::vector<SharedInput> shared_inputs(const std::vector<Box>& boxes, const HaloSpec& spec,
                                       const std::vector<int>& owners);
std::vector<SharedInput> shared_inputs(const Layout& layout, const HaloSpec& spec,
                                       const std::vector<int>& owners);

}  // namespace partita::detail
