#include "partita/chain/rings.hpp"

#include "partitions/box.hpp"

namespace partita::detail {
namespace {

// A bit for each link that runs in the fused launch.
std::uint32_t running_links(const ChainStructure& chain) {
  std::uint32_t running = 1U << chain.last();
  for (auto one = chain.temporaries.rbegin(); one != chain.temporaries.rend(); ++one)
    if (one->link >= chain.split && (one->readers & running) != 0) running |= 1U << one->link;
  return running;
}

// An odd number, so that adjacent threads' cells lie in different banks of shared memory.
int padded_components(int components) { return components == 2 ? 2 : components | 1; }

}  // namespace

RingLayout::RingLayout(const ChainStructure& chain, const std::vector<LinkSchedule>& schedule,
                       const TileShape& shape, int march_axis, Keeping keeping) {
  for (const ChainStructure::Temporary& temporary : chain.temporaries) {
    PlaneRing& ring = rings.emplace_back();
    if (schedule[temporary.link].action == LinkSchedule::Action::skip) continue;
    const Reach& reach = chain.links[temporary.link];
    // A reader that reaches further itself may read at fewer offsets.
    int planes_behind = 0;
    for (int link = 0; link <= chain.last(); ++link)
      if ((temporary.readers >> link & 1U) != 0 &&
          schedule[link].action == LinkSchedule::Action::run)
        planes_behind = std::max(planes_behind,
                                 reach.across(march_axis) - chain.links[link].across(march_axis));
    const std::int64_t planes = shape.slab + planes_behind;

    const bool is_shared = keeping == Keeping::shared_rings;
    const std::int64_t cell = std::int64_t{temporary.value_bytes} *
                              (is_shared ? padded_components(temporary.components) : 1);
    const std::int64_t row =
        cell * (is_shared ? shape.tile[0] + reach.across(0)
                          : std::int64_t{host_ring_pitch} * temporary.components);
    const std::int64_t plane = march_axis == 1 ? row : row * (shape.tile[1] + reach.across(1));
    const std::int64_t start =
        bytes + reach.below[0] * cell + (march_axis == 1 ? 0 : reach.below[1] * row);
    bytes += ceil_div(planes * plane, is_shared ? 16 : 64) * (is_shared ? 16 : 64);
    if (bytes > most_bytes) return;

    ring = {static_cast<int>(start),
            static_cast<int>(cell),
            static_cast<int>(row),
            static_cast<int>(plane),
            static_cast<std::uint32_t>(planes),
            static_cast<std::uint32_t>(ceil_div(std::int64_t{1} << 32, planes))};
  }
}

std::vector<LinkSchedule> schedule_of(const ChainStructure& chain) {
  using Action = LinkSchedule::Action;
  const std::uint32_t running = running_links(chain);
  std::vector<LinkSchedule> schedule;
  for (int link = 0; link <= chain.last(); ++link)
    schedule.push_back(
        {chain.links[link], (running >> link & 1U) != 0 ? Action::run : Action::skip});
  std::vector<std::uint32_t> conflicts(schedule.size());  // links that must not run at once
  for (const ChainStructure::Temporary& temporary : chain.temporaries) {
    const std::uint32_t readers = temporary.readers & running;
    if (readers == 0 && schedule[temporary.link].action == Action::skip) continue;
    if (readers != 0 && temporary.link < chain.split)
      schedule[temporary.link].action = Action::load;
    const int writer = temporary.link < chain.split ? 0 : temporary.link;
    conflicts[writer] |= readers;
    for (int link = 0; link <= chain.last(); ++link)
      conflicts[link] |= (readers >> link & 1U) << writer;
  }

  // A turn's first link follows the last link of the turn before. A second pass over the links
  // finds the barriers that this needs.
  std::uint32_t since_barrier = 0;
  for (int turn = 0; turn < 2; ++turn) {
    for (int link = 0; link <= chain.last(); ++link) {
      bool& barrier = schedule[link].follows_barrier;
      barrier = barrier || (conflicts[link] & since_barrier) != 0;
      since_barrier = (barrier ? 0 : since_barrier) | 1U << link;
    }
  }
  return schedule;
}

}  // namespace partita::detail
