// The boxes that a user gave a halo, checked and ready to be planned.
#pragma once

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
  Point widths;

 private:
  void add(const Box& box, int level, int number);
  void settle_domains(const Layout& given, const HaloSpec& spec);
  void require_fit_together() const;
};

}  // namespace partita::detail
