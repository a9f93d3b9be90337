// The exchange of one gather, for tasks that each take a box.
#pragma once

#include "partita/halo/gather_tables.hpp"
#include "partita/halo/state.hpp"

namespace partita {

// Who fills the ghost cells that a gather cannot read in place, such as those from another level.
enum class GatherExchange {
  in_tasks,
  made_before  // by the tasks of HaloTasks::beside_gather, which can take messages too
};

namespace detail {

class GatherOfTasks {
 public:
  GatherOfTasks(HaloState& halo, const Contents& contents, GatherExchange exchange) {
    if (exchange == GatherExchange::in_tasks && halo.has_other_ranks())
      throw std::invalid_argument(
          "partita::ChainTasks: a task cannot hold the messages of a gather; with several ranks, "
          "make its exchange first, with HaloTasks::beside_gather");
    if (exchange == GatherExchange::in_tasks)
      rest_ = halo.ghosts().tables_of(halo.space, halo.gather_tables().rest);
    buffer = std::make_unique<ExchangeBuffer>(halo.space, halo.ghosts(), contents.bytes_per_cell,
                                              halo.ranks);
  }

  void prepare_to_fill_all(const HaloState& halo) {
    if (!all_) all_ = halo.ghosts().tables_of(halo.space, halo.ghosts().plan.local);
  }

  // What a task must fill first, if anything.
  const StageTables* stage(bool fills_all) const {
    const std::optional<StageTables>& tables = fills_all ? all_ : rest_;
    return tables ? &*tables : nullptr;
  }

  std::unique_ptr<ExchangeBuffer> buffer;

 private:
  std::optional<StageTables> all_;
  std::optional<StageTables> rest_;
};

}  // namespace detail
}  // namespace partita
