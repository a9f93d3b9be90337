#pragma once

#include "partitions/box_index.hpp"

namespace partita {

struct Overlap {
  int earlier;
  int later;
};

// Pairs of boxes on one level that share cells; no more than `most`, since there can be n^2.
std::vector<Overlap> find_overlaps(const Layout& layout, const BoxIndex& index, std::size_t most);

std::string describe(const Layout& layout, const Overlap& overlap);

// Throws InputError at the first box that overlaps an earlier one.
void require_disjoint(const Layout& layout);

}  // namespace partita
