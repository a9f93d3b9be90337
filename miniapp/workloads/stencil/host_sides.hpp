// The side faces of a box with no ghost cells, on a host. The sweep treats the box as if it went
// on, so each cell on a side has taken a stand-in for a neighbour, and must be mended.
#pragma once

#include "miniapp/workloads/stencil/side_strips.hpp"
#include "partita/tuned_kernels.hpp"

namespace partita {

struct HostSides {
  const double* from;
  double* to;
  const HostLinkedBox& box;
  const Block& cells;

  void prefetch_neighbours() const {
    for_each_patch([&](const Patch& patch) {
      const int skip = patch.spacing == 0 || patch.spacing == 1 ? line_cells : 1;
      for (int k = 0; k < planes(); ++k) {
        for (int n = 0; n < patch.count - 1; n += skip) host_prefetch(&patch.neighbour(n, k));
        host_prefetch(&patch.neighbour(patch.count - 1, k));
      }
    });
    for (const int side : {-1, +1}) {
      const int k = side < 0 ? box.k_first : box.k_end - 1;
      if (k < cells.lo[2] || k >= cells.end[2]) continue;
      for (int j = cells.lo[1]; j < cells.end[1]; ++j)
        for (int i = cells.lo[0]; i < cells.end[0]; i += line_cells)
          host_prefetch(&box.neighbour<2>(
              {from + i + std::int64_t{j} * box.row + std::int64_t{k} * box.plane, i, j, k},
              side)[0]);
    }
  }

  void mend(double weight) const {
    for_each_patch([&](const Patch& patch) {
      const auto mend_cell = [&](int n, int k) {
        const std::int64_t at = patch.first + n * patch.stride + std::int64_t{k} * box.plane;
        to[at] += weight * (patch.neighbour(n, k) - from[at + patch.in_line]);
      };
      // The inner loop is one that can be vectorised, or else the longer.
      if (patch.stride == 1 && patch.spacing == 1 && patch.count >= line_cells / 2) {
        for (int k = 0; k < planes(); ++k) {
          PARTITA_VECTORISE
          for (int n = 0; n < patch.count; ++n) mend_cell(n, k);
        }
      } else if (patch.count >= planes()) {
        for (int k = 0; k < planes(); ++k)
          for (int n = 0; n < patch.count; ++n) mend_cell(n, k);
      } else {
        for (int n = 0; n < patch.count; ++n)
          for (int k = 0; k < planes(); ++k) mend_cell(n, k);
      }
    });
  }

  // The part of a strip that lies in `cells`.
  struct Patch {
    std::int64_t first;
    std::int64_t stride;
    int count;
    int in_line;
    const double* neighbours;
    std::int64_t spacing;
    std::int64_t step;

    const double& neighbour(int n, int k) const { return neighbours[n * spacing + k * step]; }
  };

  int planes() const { return cells.end[2] - cells.lo[2]; }

  template <class Visit>
  void for_each_patch(const Visit& visit) const {
    const std::int64_t strides[] = {1, box.row};
    const std::int64_t k = cells.lo[2];
    for (std::size_t n = 0; n < box.strip_count; ++n) {
      const SideStrip& strip = box.strips[n];
      const int along = strip.axis;
      const int across = 1 - along;
      const int first = std::max(strip.first, cells.lo[along]);
      const int count = std::min(strip.end, cells.end[along]) - first;
      if (count <= 0 || strip.place < cells.lo[across] || strip.place >= cells.end[across])
        continue;
      visit(Patch{first * strides[along] + strip.place * strides[across] + k * box.plane,
                  strides[along], count, strip.in_line,
                  from + strip.neighbour + (first - strip.first) * strip.spacing + k * strip.step,
                  strip.spacing, strip.step});
    }
  }
};

}  // namespace partita
