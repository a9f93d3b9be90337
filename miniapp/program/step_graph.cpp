#include "miniapp/program/step_graph.hpp"

namespace partita {
namespace {

// All messages use one buffer. `wire` keeps the host's calls in one order on all ranks, even when
// they are timed without the kernels between them.
constexpr Datum messages{0};
constexpr Datum wire{1};

// A box's ghost cells are apart from its own, so that neighbours can fill each other's at once.
int cells_of(int field) { return 2 + 2 * field; }
int ghosts_of(int field) { return 3 + 2 * field; }

// Likewise for a reduced value, and its slot for each box.
Datum value_of(int result) { return {cells_of(result)}; }
Datum slot_of(int result, int box) { return {ghosts_of(result), box}; }

void add_fields(std::vector<Datum>& data, const std::vector<int>& fields, int box) {
  for (const int field : fields)
    data.insert(data.end(), {{cells_of(field), box}, {ghosts_of(field), box}});
}

// In cells of a kernel, which moves about this many values for each.
double cost_of_filling(double cells, int components) { return cells * components / 5; }

}  // namespace

void StepGraphBuilder::add_kernel(const std::string& name, const std::vector<Box>& ranges,
                                  const Accesses& uses, std::optional<int> result) {
  builder_.begin_phase(name);
  for (int b = 0; b < layout_.size(); ++b) {
    std::vector<Datum> reads;
    add_fields(reads, uses.reads, b);
    for (const int value : uses.reduced_values) reads.push_back(value_of(value));
    std::vector<Datum> writes;
    if (result) writes.push_back(slot_of(*result, b));
    add_fields(writes, uses.writes, b);
    builder_.add_task(b, ranges[b].volume(), std::move(reads), std::move(writes));
  }
}

void StepGraphBuilder::add_reduction(const std::string& name, const std::vector<Box>& ranges,
                                     const Accesses& uses, int result) {
  add_kernel(name, ranges, uses, result);
  std::vector<Datum> joined{value_of(result)};
  for (int b = 0; b < layout_.size(); ++b) joined.push_back(slot_of(result, b));
  builder_.begin_phase(name);
  builder_.add_task(no_partition, layout_.size() + 1, {}, std::move(joined));
  if (layout_.share() == nullptr) return;
  builder_.begin_phase("messages");
  builder_.add_host_task({}, {value_of(result), wire});
}

void StepGraphBuilder::add_exchange(const HaloPlan& plan, int field, int components) {
  Fills fills(layout_.size());
  for (int b = 0; b < layout_.size(); ++b) {
    for (const GhostRegion& region : plan.ghosts[b])
      fills[b].push_back({region.source, region.cells.volume()});
    for (const FineGhostRegion& region : plan.fine_ghosts[b])
      fills[b].push_back({region.source, region.children.volume()});
  }
  add_round("halo", plan, 0, fills, cells_of(field), ghosts_of(field), components);
}

void StepGraphBuilder::add_average_down(const HaloPlan& plan, int coarse_level, int field,
                                        int components) {
  const Point ratios = layout_.ratios(coarse_level + 1);
  Fills fills(layout_.size());
  for (const int b : layout_.partitions_on(coarse_level))
    for (const CoveredRegion& region : plan.covered[b])
      fills[b].push_back({region.fine, refined(region.cells, ratios).volume()});
  add_round("average down", plan, 1 + coarse_level, fills, cells_of(field), cells_of(field),
            components);
}

void StepGraphBuilder::add_round(const std::string& name, const HaloPlan& plan,
                                 std::size_t exchange, const Fills& fills, int source, int target,
                                 int components) {
  const auto add_fills = [&](bool from_messages) {
    builder_.begin_phase(name);
    for (int b = 0; b < layout_.size(); ++b) {
      std::vector<Datum> reads;
      double cells = 0;
      for (const Fill& fill : fills[b]) {
        if ((fill.source >= layout_.size()) != from_messages) continue;
        reads.push_back(from_messages ? messages : Datum{source, fill.source});
        cells += fill.cells;
      }
      if (!reads.empty())
        builder_.add_task(b, cost_of_filling(cells, components), std::move(reads), {{target, b}});
    }
  };
  const auto add_message_call = [&] {
    builder_.begin_phase("messages");
    builder_.add_host_task({}, {messages, wire});
  };
  if (layout_.share() == nullptr) return add_fills(false);

  std::vector<Datum> packed;
  double cells = 0;
  detail::for_each_sent_mirror(plan, plan.exchanges[exchange], [&](int, const Mirror& mirror) {
    packed.push_back({source, mirror.packed_from});
    cells += mirror.cells.volume();
  });
  builder_.begin_phase("pack");
  if (!packed.empty())
    builder_.add_task(no_partition, cost_of_filling(cells, components), std::move(packed),
                      {messages});
  add_message_call();
  add_fills(false);
  add_message_call();
  add_fills(true);
}

}  // namespace partita
