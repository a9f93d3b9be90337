#include "miniapp/program/step_graph.hpp"

namespace partita {
namespace {

// All messages use one buffer. `wire` keeps the host's calls in one order on all ranks, even when
// they are timed without the kernels between them.
constexpr Datum messages{0};
constexpr Datum wire{1};

// The coarse cells that a box takes its slopes from lie in that buffer too.
Datum patches_of(int box) { return {0, box}; }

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

}  // namespace

void StepGraphBuilder::alternate(int field, int other) {
  builder_.double_buffer(cells_of(field), cells_of(other));
  builder_.double_buffer(ghosts_of(field), ghosts_of(other));
}

void StepGraphBuilder::add_kernel(const std::string& name, const std::vector<Box>& ranges,
                                  const Accesses& uses, std::optional<int> result) {
  builder_.begin_phase(name);
  for (int b = 0; b < layout_.size(); ++b) {
    std::vector<Datum> writes;
    if (result) writes.push_back(slot_of(*result, b));
    add_task(b, ranges[b].volume(), uses, {}, std::move(writes));
  }
}

void StepGraphBuilder::add_kernel_on(const std::string& name, const std::vector<int>& boxes,
                                     const Accesses& uses, const detail::ExchangePlan* fill) {
  builder_.begin_phase(name);
  for (const int b : boxes) {
    std::vector<Datum> reads, writes;
    if (const std::optional<int> field = uses.gathered) {
      fill->for_each_read(fill->local, b, [&](int source, double /*cells*/) {
        reads.push_back({cells_of(*field), source});
      });
      writes.push_back({ghosts_of(*field), b});  // a chain that cannot be tiled fills them itself
    }
    add_task(b, layout_[b].box.volume(), uses, std::move(reads), std::move(writes));
  }
}

void StepGraphBuilder::add_task(int box, double cost, const Accesses& uses,
                                std::vector<Datum> reads, std::vector<Datum> writes) {
  add_fields(reads, uses.reads, box);
  for (const int value : uses.reduced_values) reads.push_back(value_of(value));
  add_fields(writes, uses.writes, box);
  builder_.add_task(box, cost, std::move(reads), std::move(writes));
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

StepGraphBuilder::Round StepGraphBuilder::fill_round(const detail::ExchangePlan& plan, int field,
                                                     int components) {
  const DataOf cells = [field](int b) { return std::vector<Datum>{{cells_of(field), b}}; };
  const DataOf ghosts = [&plan, field](int b) {
    std::vector<Datum> data{{ghosts_of(field), b}};
    if (plan.prolongation != Prolongation::constant) data.push_back(patches_of(b));
    return data;
  };
  return {"halo", plan, cells, ghosts, components};
}

void StepGraphBuilder::begin_exchange(const detail::ExchangePlan& plan,
                                      const detail::ExchangeStage& local, int field,
                                      int components) {
  begin_round(fill_round(plan, field, components), local);
}

void StepGraphBuilder::end_exchange(const detail::ExchangePlan& plan, int field, int components) {
  end_round(fill_round(plan, field, components));
}

void StepGraphBuilder::add_average_down(const detail::ExchangePlan& plan, int field,
                                        int components) {
  const DataOf cells = [&](int b) { return std::vector<Datum>{{cells_of(field), b}}; };
  const Round round{"average down", plan, cells, cells, components};
  begin_round(round, plan.local);
  end_round(round);
}

std::vector<Datum> StepGraphBuilder::in_all_boxes(const std::vector<int>& fields) const {
  std::vector<Datum> data;
  for (int b = 0; b < layout_.size(); ++b) add_fields(data, fields, b);
  return data;
}

void StepGraphBuilder::add_fluxes(const std::string& name, const Accesses& uses) {
  std::vector<Datum> reads = in_all_boxes(uses.reads);
  for (const int value : uses.reduced_values) reads.push_back(value_of(value));
  builder_.begin_phase(name);
  builder_.add_task(no_partition, layout_.size() + 1, std::move(reads), in_all_boxes(uses.writes));
}

void StepGraphBuilder::add_reflux(const detail::ExchangePlan& plan, int fluxes, int field,
                                  int components) {
  const DataOf nothing = [](int /*face*/) { return std::vector<Datum>(); };
  const DataOf sums = [&](int /*view*/) { return in_all_boxes({fluxes}); };
  const Round round{"reflux", plan, nothing, sums, components};
  begin_round(round, plan.local);
  end_round(round);
  add_fluxes("reflux", {{}, {fluxes, field}, {}});
}

void StepGraphBuilder::begin_round(const Round& round, const detail::ExchangeStage& local) {
  if (layout_.share() != nullptr) {
    const DataOf packed = [&](int view) {
      std::vector<Datum> data = round.plan.fills_views ? std::vector<Datum>() : round.written(view);
      data.push_back(messages);
      return data;
    };
    add_stage({"pack", round.plan, round.read, packed, round.components}, round.plan.pack);
    add_message_call();
  }
  add_stage(round, local);
}

void StepGraphBuilder::end_round(const Round& round) {
  if (layout_.share() == nullptr) return;
  add_message_call();
  add_stage(round, round.plan.unpack);
}

void StepGraphBuilder::add_message_call() {
  builder_.begin_phase("messages");
  builder_.add_host_task({}, {messages, wire});
}

void StepGraphBuilder::add_stage(const Round& round, const detail::ExchangeStage& stage) {
  const detail::ExchangePlan& plan = round.plan;
  builder_.begin_phase(round.name);
  for (int view = 0; view < stage.views(); ++view) {
    if (stage.is_empty(view)) continue;
    std::vector<Datum> reads;
    double cells = 0;
    plan.for_each_read(stage, view, [&](int block, double count) {
      for (const Datum& datum : block < 0 ? std::vector{messages} : round.read(block))
        reads.push_back(datum);
      cells += count;
    });
    const bool is_one_box = plan.fills_views && &stage != &plan.pack;
    builder_.add_task(is_one_box ? view : no_partition,
                      cells * round.components * cost_of_ghost_value_, std::move(reads),
                      round.written(view));
  }
}

}  // namespace partita
