// A chain for a code that orders its boxes' work itself. See docs/tasks.md.
#pragma once

#include "partita/chain/launch.hpp"
#include "partita/halo/gather_tasks.hpp"
#include "partita/launch/loop.hpp"
#include "partita/tasks.hpp"

namespace partita {

// A chain as a task for each of a plan's boxes. It keeps copies of the kernels, and memory of its
// own. A range of boxes is one launch, unless the chain is split or unchained, or gathers across
// levels.
template <class Chain>
class ChainTasks final : public Tasks {
 public:
  // Throws as parallel_for does, and std::invalid_argument for a gather of what the chain writes,
  // or for one on several ranks whose exchange is not made before.
  ChainTasks(const std::string& label, const Plan& plan, const Chain& chain,
             GatherExchange exchange = GatherExchange::in_tasks)
      : Tasks(detail::tables_of(plan).whole_boxes()),
        label_(label),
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

  Shape shape() const override {
    if (!launch_.is_tiled()) return {};
    const auto tile = detail::loop_order.of(launch_.tables().tiled->shape.tile);
    return {0, {tile.begin(), tile.end()}};
  }

 private:
  using Launch = detail::ChainLaunch<Chain>;
  using Body = typename Launch::Body;

  void launch_range(const execution_space& exec, int first, int end) const override {
    const detail::Observer::Launching launching(chain_);
    for_each_exchange(launch_, [&](const auto& exchange, const detail::StageTables& stage) {
      exchange.emit_views(exec, stage, first, end, detail::LaunchFor{detail::halo_fill_label});
    });
    emit_stored(launch_, exec, first, end, detail::LaunchFor{label_});
    if (launch_.is_tiled()) launch_.run_tiles(label_, exec, first, end);
  }

  // Kokkos gives a node less shared memory than a launch has, so its tiles may be smaller.
  void append(detail::GraphNode& node, int b) const override {
    if (!in_nodes_) {
      in_nodes_.emplace(label_, plan_, chain_, detail::NoReduction(), memory_, plan_.space(),
                        detail::node_limits(detail::tile_limits<Body>(plan_.space())));
      prepare(*in_nodes_);
    }
    const detail::AppendNode append{label_, node};
    for_each_exchange(*in_nodes_, [&](const auto& exchange, const detail::StageTables& stage) {
      exchange.append_view(stage, b, append);
    });
    emit_stored(*in_nodes_, detail::Space(), b, b + 1, append);
    if (in_nodes_->is_tiled()) in_nodes_->emit_tiles(detail::Space(), b, append);
  }

  int count_parts(int b) const override {
    if (!is_only_tiles(b)) return 1;
    return launch_.tables().tiled->first_tile[b + 1] - launch_.tables().tiled->first_tile[b];
  }

  void run_parts([[maybe_unused]] int b, [[maybe_unused]] int first,
                 [[maybe_unused]] int end) const override {
    if constexpr (!detail::on_gpu) run_on_host(b, first, end);
  }

  void run_on_host(int b, int first, int end) const {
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

  void prepare(const Launch& launch) const {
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
        emit_cells(space, own.number_of(entry), own.boxes[entry], kernel, emit);
    });
  }

  // A host's threads take rows, which they can vectorise. They can afford a std::function for each,
  // so Kokkos' code is not compiled again for every link.
  template <class Kernel, class Emit>
  static void emit_cells(const detail::Space& space, int b, const detail::IntBox& box,
                         const Kernel& kernel, const Emit& emit) {
    if constexpr (detail::on_gpu) {
      detail::emit_box_range(space, b, box, kernel, emit);
    } else if (box.cells() > 0) {
      const auto run_row = [kernel, b, box](int row) {
        const int j = box.lo[1] + row % box.extent[1], k = box.lo[2] + row / box.extent[1];
        detail::CellBody<Kernel>{kernel, b}(
            detail::Block{{box.lo[0], j, k}, {box.lo[0] + box.extent[0], j + 1, k + 1}, 0});
      };
      // A node needs a copy of the kernel, and a launch must not allocate one.
      using Held = std::conditional_t<std::is_same_v<Emit, detail::AppendNode>, decltype(run_row),
                                      std::reference_wrapper<decltype(run_row)>>;
      emit(detail::IntRange(space, 0, box.rows()), std::function<void(int)>(Held(run_row)));
    }
  }

  std::string label_;
  Plan plan_;
  Chain chain_;

  // The first graph node adds to these.
  mutable detail::ChainMemory memory_;
  Launch launch_;
  mutable std::optional<Launch> in_nodes_;
  mutable std::map<int, detail::GatherOfTasks> exchanges_;  // by link
};

}  // namespace partita
