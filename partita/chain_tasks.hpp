// A chain for a code that orders its boxes' work itself. See docs/tasks.md.
#pragma once

#include "partita/backend/graph_node.hpp"
#include "partita/chain/launch.hpp"
#include "partita/halo/gather_tasks.hpp"
#include "partita/launch/loop.hpp"
#include "partita/launch/task_range.hpp"

namespace partita {

// A chain as a task for each of a plan's boxes. It keeps copies of the kernels, and memory of its
// own. Tasks of different boxes may run at once, unless one writes what another reads.
template <class Chain>
class ChainTasks {
 public:
  using Node = Kokkos::Experimental::GraphNodeRef<Plan::execution_space>;

  // Throws as parallel_for does, and std::invalid_argument for a gather on several ranks, or of
  // what the chain writes.
  ChainTasks(const std::string& label, const Plan& plan, const Chain& chain)
      : ChainTasks(label, plan, chain, detail::ExchangeOfTasks::own) {}

  ChainTasks(const std::string& label, const Plan& plan, const Chain& chain,
             detail::ExchangeOfTasks exchange)
      : label_(label),
        plan_(plan),
        chain_(chain),
        launch_(label, plan, chain, {}, memory_, plan.space(),
                detail::tile_limits<Body>(plan.space())) {
    if (launch_.writes_gathered())
      throw std::invalid_argument("partita::ChainTasks: '" + label +
                                  "' writes a field that it gathers, so a task would read what "
                                  "another has changed; write to a second field");
    chain_.for_each_gather([&](int link, const auto& gather) {
      exchanges_.try_emplace(link, *gather.halo, gather.fields.contents, exchange);
    });
    prepare(launch_);
  }

  // One launch for boxes [first, end), unless the chain is split or unchained, or gathers across
  // levels. It does not wait.
  void launch(const Plan::execution_space& exec, int first, int end) const {
    require_boxes(first, end);
    const detail::Observer::Launching launching(chain_);
    for_each_exchange(launch_, [&](const auto& exchange, const detail::StageTables& stage) {
      exchange.emit_views(exec, stage, first, end, detail::LaunchFor{detail::halo_fill_label});
    });
    emit_stored(launch_, exec, first, end, detail::LaunchFor{label_});
    if (launch_.is_tiled()) launch_.run_tiles(label_, exec, first, end);
  }
  void launch(const Plan::execution_space& exec, int b) const { launch(exec, b, b + 1); }

  // Adds box b's task to a Kokkos graph, after `node`. This object must outlive the graph. Kokkos
  // gives a node less shared memory than a launch has, so its tiles may be smaller.
  Node then(const Node& node, int b) {
    require_boxes(b, b + 1);
    if (!in_nodes_) {
      in_nodes_.emplace(label_, plan_, chain_, detail::NoReduction(), memory_, plan_.space(),
                        detail::node_limits(detail::tile_limits<Body>(plan_.space())));
      prepare(*in_nodes_);
    }
    detail::GraphNode last{node};
    const detail::AppendNode append{label_, last};
    for_each_exchange(*in_nodes_, [&](const auto& exchange, const detail::StageTables& stage) {
      exchange.append_view(stage, b, append);
    });
    emit_stored(*in_nodes_, detail::Space(), b, b + 1, append);
    if (in_nodes_->is_tiled()) in_nodes_->emit_tiles(detail::Space(), b, append);
    return last.ref;
  }

  // With a host backend, box b's task is also so many parts, which any threads may run at once.
  int parts(int b) const {
    require_boxes(b, b + 1);
    if (!is_only_tiles(b)) return 1;
    return launch_.tables().tiled->first_tile[b + 1] - launch_.tables().tiled->first_tile[b];
  }

  // Runs parts [first, end) of box b on the calling thread.
  void run(int b, int first, int end) const {
    static_assert(!detail::on_gpu || sizeof(Chain) == 0, "a GPU's tasks must be launched");
    detail::require_range("parts", first, end, parts(b));
    if (first == end) return;
    for_each_exchange(launch_, [&](const auto& exchange, const detail::StageTables& stage) {
      exchange.run_view(stage, b);
    });
    launch_.for_each_stored_link(plan_, [&](const Plan& plan, const auto& kernel) {
      const detail::PlanTables& own = detail::tables_of(plan);
      for (int entry = own.first_entry(b); entry < own.first_entry(b + 1); ++entry)
        detail::CellBody<std::decay_t<decltype(kernel)>>{
            kernel, own.number_of(entry)}(own.boxes[entry].block());
    });
    if (!launch_.is_tiled()) return;
    const std::vector<int>& first_tile = launch_.tables().tiled->first_tile;
    const int end_tile = is_only_tiles(b) ? first_tile[b] + end : first_tile[b + 1];
    launch_.run_on_this_thread(b, first_tile[b] + first, end_tile);
  }

  // What is used. It has zeros if the chain runs unchained.
  TileShape shape() const {
    TileShape used = launch_.is_tiled() ? launch_.tables().tiled->shape : TileShape{};
    used.tile = detail::loop_order.of(used.tile);
    return used;
  }

 private:
  using Launch = detail::ChainLaunch<Chain>;
  using Body = typename Launch::Body;

  void require_boxes(int first, int end) const {
    detail::require_range("boxes", first, end, detail::tables_of(plan_).whole_boxes());
  }

  void prepare(const Launch& launch) {
    chain_.for_each_gather([&](int link, const auto& gather) {
      if (launch.fills_all(link)) exchanges_.at(link).prepare_to_fill_all(*gather.halo);
    });
    detail::fence(plan_.space());  // so that any instance may use its memory
  }

  // Calls use(exchange, stage) for what each gather needs filled first.
  template <class Use>
  void for_each_exchange(const Launch& launch, const Use& use) const {
    chain_.for_each_gather([&](int link, const auto& gather) {
      const detail::GatherOfTasks& own = exchanges_.at(link);
      if (const detail::StageTables* stage = own.stage(launch.fills_all(link)))
        use(gather.exchange(own.buffer.get()), *stage);
    });
  }

  bool is_only_tiles(int b) const {
    bool fills = false;
    for (const auto& [link, own] : exchanges_)
      if (const detail::StageTables* stage = own.stage(launch_.fills_all(link)))
        fills = fills || !stage->plan->is_empty(b);
    return !fills && !launch_.tables().stored;
  }

  template <class Emit>
  void emit_stored(const Launch& launch, const detail::Space& space, int first, int end,
                   const Emit& emit) const {
    launch.for_each_stored_link(plan_, [&](const Plan& plan, const auto& kernel) {
      const detail::PlanTables& own = detail::tables_of(plan);
      for (int entry = own.first_entry(first); entry < own.first_entry(end); ++entry)
        detail::emit_box_range(space, own.number_of(entry), own.boxes[entry], kernel, emit);
    });
  }

  std::string label_;
  Plan plan_;
  Chain chain_;
  detail::ChainMemory memory_;
  Launch launch_;
  std::optional<Launch> in_nodes_;
  std::map<int, detail::GatherOfTasks> exchanges_;  // by link
};

}  // namespace partita
