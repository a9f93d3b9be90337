// Every loop and table of the library has axis 0 fastest. If a program's Views have another one
// fastest, the two axes change places in all that the program hands over, and change back in all
// that it is given.
#pragma once

#include "partitions/layout.hpp"

namespace partita::detail {

// Each of these is its own inverse.
struct LoopOrder {
  int fastest = 0;  // of the program's axes

  int axis(int number) const { return number == 0 ? fastest : number == fastest ? 0 : number; }

  template <class T>
  std::array<T, 3> of(std::array<T, 3> by_axis) const {
    std::swap(by_axis[0], by_axis[fastest]);
    return by_axis;
  }

  Box of(const Box& box) const { return {of(box.lo), of(box.hi)}; }

  std::vector<Box> of(std::vector<Box> boxes) const {
    for (Box& box : boxes) box = of(box);
    return boxes;
  }

  Layout of(const Layout& layout) const;
};

}  // namespace partita::detail
