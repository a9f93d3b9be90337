#pragma once

#include "miniapp/fields/halo_options.hpp"

namespace partita::euler {

constexpr int components = 5;
constexpr int ghosts = 2;
constexpr int checked_steps = 2;

struct Options {
  HaloOptions halo;
  bool with_lambda = true;  // whose primitives and fluxes need memory of their own
};

}  // namespace partita::euler
