#pragma once

#include "partitions/halo_plan.hpp"

namespace partita {

struct HaloOptions {
  HaloRules rules;
  bool staged = false;        // whether messages between ranks go through buffers on the host
  bool conservative = false;  // whether fluxes are corrected, and cells are as wide as their level
};

// Throws Unsupported, on all ranks together, if the mini-app cannot exchange on this layout.
HaloPlan checked_halo_plan(const Layout& own, const HaloRules& rules);

}  // namespace partita
