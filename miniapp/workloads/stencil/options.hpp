#pragma once

#include "miniapp/backend/machine.hpp"
#include "partitions/halo_plan.hpp"

namespace partita {

struct StencilOptions {
  HaloRules halo;
  bool ghost_cells = true;  // halo: copy
  int components = 1;
  int multiply_adds = 0;  // of extra arithmetic for each cell
  bool staged = false;    // whether messages between ranks go through buffers on the host

  int ghost_width() const { return ghost_cells ? halo.widest() : 0; }

  // Whether the kernels of row_ends.hpp and both_faces.hpp apply.
  bool writes_whole_sectors(int dimensions) const {
    return build().gpu && ghost_width() == 1 && dimensions > 1;
  }
};

constexpr int checked_stencil_steps = 3;

// One multiply-add of the extra arithmetic. It contracts, so rounding errors do not grow.
constexpr double relax(double value) { return value * (1 - 1.0 / 1024) + 1.0 / 1024; }

}  // namespace partita
