#include "partita/remap.hpp"

#include "partitions/exchange/remap.hpp"

namespace partita::detail {
namespace {

constexpr const char* remap_call = "partita::remap";

std::pair<int, int> rank_and_size(const HaloState& halo) {
  const std::shared_ptr<Communicator>& ranks = halo.ranks.communicator;
  return ranks ? std::pair(ranks->rank(), ranks->size()) : std::pair(0, 1);
}

}  // namespace

// Its messages may go to any rank, so they have a communicator of their own.
Remapping::Remapping(HaloState& from, HaloState& to) : from_(from), to_(to), ranks_(to.ranks) {
  for (HaloState* halo : {&from, &to})
    if (halo->has_other_ranks()) halo->in_turn([&] { halo->ranks.communicator->await_all(); });
  const HaloState& with_ranks = to.has_other_ranks() ? to : from;
  if (with_ranks.has_other_ranks())
    ranks_.communicator = with_ranks.ranks.communicator->duplicate();
}

void Remapping::prepare(const std::function<void(const FieldCheck&, const FieldCheck&)>& check) {
  const auto plan_and_check = [&] {
    const FieldCheck new_check{remap_call, to_.views()};
    if (rank_and_size(from_) != rank_and_size(to_))
      new_check.refuse("the two halos must be on the same ranks, in the same order");
    if (from_.mesh().rules.is_staggered() || to_.mesh().rules.is_staggered())
      new_check.refuse("it moves only fields on cells, so neither halo may be one of faces()");
    ExchangePlan plan = plan_remap(from_.mesh(), to_.mesh(), from_.mesh().rules);
    const bool takes_slopes = !plan.local.slopes.items.empty() || !plan.unpack.slopes.items.empty();
    check({remap_call, from_.views(), plan.takes_means, takes_slopes}, new_check);
    ranks_.add_neighbours(plan);
    exchange_ = std::make_unique<HaloExchange>(to_.space, std::move(plan));
  };
  if (ranks_.communicator)
    fail_together(*ranks_.communicator, plan_and_check);
  else
    plan_and_check();
}

int Remapping::components(const PackRecord& from, int from_count, const PackRecord& to,
                          int to_count) const {
  const FieldCheck check{remap_call, to_.views()};
  if (to.overlaps(from)) check.refuse("the new field must not share memory with the old one");
  if (from_.views().has_cells() && to_.views().has_cells() && from_count != to_count)
    check.refuse("the old field has " + std::to_string(from_count) +
                 " components, but the new one has " + std::to_string(to_count));
  return from_.views().has_cells() ? from_count : to_count;
}

void Remapping::run(const Contents& contents,
                    const std::function<void(const HaloExchange&, ExchangeBuffer&)>& launch) {
  try {
    fence(from_.space);
    launch(*exchange_, exchange_->buffer_for(to_.space, contents, ranks_));
    fence(to_.space);
  } catch (...) {
    if (ranks_.communicator)
      ranks_.communicator->give_up(failure_text(*ranks_.communicator, std::current_exception()));
    throw;
  }
}

}  // namespace partita::detail
