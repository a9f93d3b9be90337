#pragma once

#include "partita/amr/record.hpp"
#include "partita/chain/outline.hpp"
#include "partita/plan.hpp"

namespace partita::detail {

struct TileTables;

// The faces whose fluxes one FluxRegister::record link adds up, as far as the plan visits them.
struct RecordTables {
  // Throws std::invalid_argument if the plan cannot be one of the register's halo.
  RecordTables(const Plan& plan, const ChainStructure::Record& record, const TileTables* tiled);

  Array<FaceEntry> faces;
  Array<int> first_of_tile;  // if the last kernel is tiled
  std::optional<Plan> plan;  // otherwise; its kernel gets a face's number
};

}  // namespace partita::detail
