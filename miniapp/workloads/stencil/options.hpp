#pragma once

#include "miniapp/fields/halo_options.hpp"

namespace partita {

struct StencilOptions {
  HaloOptions halo;
  bool ghost_cells = true;  // halo: copy
  int components = 1;
  int multiply_adds = 0;  // of extra arithmetic for each cell
  bool with_lambda = true;

  int radius() const { return halo.rules.widest(); }
};

constexpr int checked_stencil_steps = 3;

// One multiply-add of the extra arithmetic. It contracts, so rounding errors do not grow.
constexpr double relax(double value) { return value * (1 - 1.0 / 1024) + 1.0 / 1024; }

}  // namespace partita
