// The boxes that a user gave a halo, checked and ready to be planned.
#pragma once

#include "partita/detail/agreement.hpp"
#include "partita/halo_spec.hpp"
#include "partitions/layout.hpp"

namespace partita::detail {

struct HaloMesh {
  // Both throw as Halo's constructor does.
  HaloMesh(const std::vector<Box>& boxes, const HaloSpec& spec);
  HaloMesh(const Layout& given, const HaloSpec& spec);

  Layout layout;             // without the empty boxes, and with a domain on every level
  std::vector<int> numbers;  // of its partitions, in the user's list
  int box_count;             // of that list
  Point widths;              // 0 along an axis that the mesh lacks
  std::array<bool, 3> has_axis{};

  // Whether a list of boxes may lack an axis along which it is given ghosts all the same.
  std::array<bool, 3> may_lack_axis{};

 private:
  void add(const Box& box, int level, int number);
  void settle_domains(const Layout& given, const HaloSpec& spec);
  void require_fit_together() const;
};

// All that the ranks must give a halo alike.
std::vector<SharedInput> shared_inputs(const std::vector<Box>& boxes, const HaloSpec& spec,
                                       const std::vector<int>& owners);
std::vector<SharedInput> shared_inputs(const Layout& layout, const HaloSpec& spec,
                                       const std::vector<int>& owners);

}  // namespace partita::detail
