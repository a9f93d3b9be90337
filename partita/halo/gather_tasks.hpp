// The exchange of one gather, for tasks that each take a box.
#pragma once

#include "partita/halo/gather_tables.hpp"
#include "partita/halo/state.hpp"

namespace partita::detail {

enum class ExchangeOfTasks {
  own,
  made_before  // the messages, and all that a gather cannot read in place
};

class GatherOfTasks {
 public:
  GatherOfTasks(HaloState& halo, const Contents& contents, ExchangeOfTasks exchange) {
    if (exchange == ExchangeOfTasks::own && halo.has_other_ranks())
      throw std::invalid_argument(
          "partita::ChainTasks: a task cannot hold the messages of a gather; with several ranks, "
          "fill the field and use a compute");
    if (exchange == ExchangeOfTasks::own)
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

}  // namespace partita::detail
