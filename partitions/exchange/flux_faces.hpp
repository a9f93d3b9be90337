// The faces between levels. A flux register keeps a block for each side of them, and its exchange
// gives each coarse side the mean of the fine ones.
#pragma once

#include "partitions/exchange/owned_layout.hpp"

namespace partita::detail {

// The low or high faces, across one axis, of some uncovered cells of one of this rank's Views.
struct FluxFace {
  Box cells;  // in the View's indices
  int view;
  int level;
  int axis;
  int side;  // 0 for low, 1 for high

  // A fine cell's width across the face, over that of the coarse one. It is 1 on the coarse side.
  double width;
  bool is_coarse;
};

struct FluxFaces {
  // Face n has View n in each of two packs. The exchange reads the fine faces of one, and fills
  // the coarse faces of the other.
  std::vector<FluxFace> faces;
  ExchangePlan exchange;
};

// Each box must cover whole cells of the level before its own.
FluxFaces plan_flux_faces(const OwnedLayout& mesh, const std::array<bool, 3>& periodic);

}  // namespace partita::detail
