// What a plan keeps for a chain that gathers.
#pragma once

#include "partita/chain/outline.hpp"
#include "partita/plan.hpp"

namespace partita::detail {

struct TileTables;

// The plan's own halo. Throws std::invalid_argument unless it has the gathering halo's number.
std::shared_ptr<HaloState> gathering_halo(const Plan& plan, std::uint64_t number);

// Throws std::invalid_argument if a gather with this reach would leave a View.
void require_within_ghosts(const Plan& plan, const Reach& reach);

// The tiles that need no message, and then the rest.
struct TileOrder {
  TileOrder(const Plan& plan, const TileTables& tiled, const Reach& reach);

  Array<int> tiles;
  std::vector<double> cost_before{0};
  int early = 0;
};

}  // namespace partita::detail
