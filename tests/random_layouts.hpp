#pragma once

#include "partitions/generators.hpp"

namespace partita::test {

// Its low corner lies near 0, on either side, and its high corner up to `most` beyond that.
inline Box random_domain(Random& random, int dimensions, int most) {
  Box domain;
  for (int axis = 0; axis < dimensions; ++axis) {
    domain.lo[axis] = random.between(-9, 3);
    domain.hi[axis] = domain.lo[axis] + random.between(axis == 0 ? 6 : 0, most);
  }
  return domain;
}

// Cuts `domain` into boxes from one cell thick up, in random order, and drops `holes` percent.
inline Layout random_cut(const Box& domain, int dimensions, std::uint64_t seed, int holes = 0) {
  Random random(seed);
  const std::int64_t most = 1 + random.between(domain.extent(0) / 5, domain.extent(0) / 2);
  std::vector<Partition> boxes =
      uneven_grid(domain.extents(), dimensions, 1, most, random, {}).partitions();
  random.shuffle(boxes);
  Layout layout(dimensions);
  for (const Partition& partition : boxes)
    if (layout.size() == 0 || random.between(0, 99) >= holes)
      layout.add(shifted(partition.box, domain.lo), 0, {"random"});
  return layout;
}

}  // namespace partita::test
