// A host's form of a slab's side links: strips of columns whose neighbours are evenly spaced, so
// that reading across a face is a plain loop.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "miniapp/workloads/stencil/linked_box.hpp"

namespace partita {

struct SideStrip {
  std::int64_t neighbour;  // of its first cell, counted from the slab's first
  std::int64_t spacing;    // of the neighbours along the strip
  int step;                // of the neighbours along k
  int in_line;             // from a cell to where its neighbour would be if the box went on
  int axis;                // along which it runs: 0 on a j face, 1 on an i face
  int place;               // on the other axis
  int first;
  int end;

  // Takes in the next column if that keeps the spacing even.
  bool extend(std::int64_t next_neighbour, int next_step) {
    if (next_step != step) return false;
    if (end - first == 1) spacing = next_neighbour - neighbour;
    if (next_neighbour != neighbour + (end - first) * spacing) return false;
    ++end;
    return true;
  }
};

// For each column, a strip for every neighbour within `radius` that lies beyond a face across Axis.
template <int Axis>
void append_side_strips(const LinkedBox& box, int radius, std::vector<SideStrip>& strips) {
  const auto append_layer = [&](int place, int distance) {
    const int in_line = distance * (Axis == 0 ? 1 : box.row);
    for (int n = 0; n < (Axis == 0 ? box.rows : box.length); ++n) {
      const Site site{nullptr, Axis == 0 ? place : n, Axis == 0 ? n : place, 0};
      const Link link = *box.link<Axis>(site, distance);
      const std::int64_t neighbour =
          site.i + std::int64_t{site.j} * box.row + in_line + link.shift();
      if (n == 0 || !strips.back().extend(neighbour, link.step()))
        strips.push_back({neighbour, 0, link.step(), in_line, 1 - Axis, place, n, n + 1});
    }
  };
  const int extent = Axis == 0 ? box.length : box.rows;
  for (int distance = 1; distance <= radius; ++distance) {
    for (int depth = 0; depth < std::min(distance, extent); ++depth) {
      append_layer(depth, -distance);
      append_layer(extent - 1 - depth, distance);
    }
  }
}

// From a cell to each of its six neighbours. A box of few cells lists them all, since finding its
// strips and starting their loops would cost more than its cells do.
using ListedNeighbours = std::array<std::int32_t, 6>;

struct HostLinkedBox : LinkedBox {
  Lookahead lookahead = {};
  const ListedNeighbours* listed = nullptr;  // for each cell; then it has no strips
  const SideStrip* strips = nullptr;
  std::size_t strip_count = 0;

  // The neighbours along k of `count` consecutive cells, as one array. They are gathered into
  // `buffer` only if they are not consecutive cells of one box.
  const double* layer(const Site& site, int distance, int count, double* buffer) const {
    const double* in_line = site.cell + std::int64_t{distance} * plane;
    const Link* links = link<2>(site, distance);
    if (links == sides) return in_line;
    std::int64_t differences = 0;
    for (int n = 0; n < count; ++n) differences |= links[n].bits ^ links[0].bits;
    if (differences == 0) return in_line + links[0].shift();
    for (int n = 0; n < count; ++n) buffer[n] = in_line[n + links[n].shift()];
    return buffer;
  }
};

}  // namespace partita
