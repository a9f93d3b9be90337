// A reduction over cells as two phases. In the first, each box's task leaves a partial result in
// its slot; a launch for several boxes uses the first of their slots. The second joins the slots
// and clears them.
#pragma once

#include "miniapp/program/lambda_phase.hpp"
#include "partita/backend/graph_node.hpp"
#include "partita/parallel_reduce.hpp"

namespace partita {

template <template <class, class> class Operation>
using DeviceReducer = Operation<double, Space::memory_space>;

KOKKOS_INLINE_FUNCTION void atomic_join(const DeviceReducer<Kokkos::Min>& /*operation*/,
                                        double* slot, double value) {
  Kokkos::atomic_fetch_min(slot, value);
}
KOKKOS_INLINE_FUNCTION void atomic_join(const DeviceReducer<Kokkos::Max>& /*operation*/,
                                        double* slot, double value) {
  Kokkos::atomic_fetch_max(slot, value);
}
KOKKOS_INLINE_FUNCTION void atomic_join(const DeviceReducer<Kokkos::Sum>& /*operation*/,
                                        double* slot, double value) {
  Kokkos::atomic_add(slot, value);
}

// A graph's reductions would share their instance's buffers, so its nodes are teams instead.
template <class Kernel, class Reducer>
struct ReduceBoxInTeams : OneBox<Kernel> {
  static constexpr int team_cells = 4096;

  Reducer operation;
  double* slot;

  KOKKOS_FUNCTION void operator()(const PartTeams::member_type& team) const {
    const int first = team.league_rank() * team_cells;
    double value;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, lesser(int{team_cells}, this->box.cells() - first)),
        [&](int n, double& partial) { this->own().flat(first + n, partial); },
        ReduceInto<Reducer>(operation, &value));
    if (team.team_rank() == 0) atomic_join(operation, slot, value);
  }
};

template <class Kernel, class Reducer>
class ReductionOfType : public AnyKernel {
 public:
  ReductionOfType(const Kernel& kernel, const Reducer& operation, double* slots)
      : kernel_(kernel), operation_(operation), slots_(slots) {}

  void launch(const std::string& label, const Plan& plan) const override {
    partita::parallel_reduce(label, plan, kernel_, into(0));
  }

  // An MDRange that takes several launches would leave only the last one's result.
  void launch_box(const LaunchFor& launch, const Space& space, Policy policy, int b,
                  const IntBox& box) const override {
    if (policy == Policy::mdrange && std::max(box.extent[1], box.extent[2]) > most_mdrange_blocks)
      policy = Policy::range;
    emit_box(space, policy, b, box, kernel_, [&](const auto& indices, const auto& functor) {
      launch_reduce(launch.label, indices, functor, into(b));
    });
  }

  void append_box(const AppendNode& append, Policy /*policy*/, int b,
                  const IntBox& box) const override {
    using Node = ReduceBoxInTeams<Kernel, Reducer>;
    append(PartTeams(Space(), static_cast<int>(ceil_div(box.cells(), Node::team_cells)), part_team),
           Node{{kernel_, b, box}, operation_, slots_ + b});
  }

  void launch_boxes(const LaunchFor& launch, const Space& /*space*/, const PlanTables& plan,
                    int first, int last) const override {
    if (plan.uses_chunks())
      reduce_chunks(launch.label, plan, plan.chunks.of_pieces(first, last), kernel_, into(first));
    else if (plan.cells > 0)
      reduce_pattern(launch.label, plan, first, last, kernel_, into(first));
  }

  void run_chunk([[maybe_unused]] const CellTiling* tilings,
                 [[maybe_unused]] const Chunk& chunk) const override {
    if constexpr (!on_gpu) {
      const CellBody<Kernel> body{kernel_, static_cast<int>(chunk.piece)};
      LanePartials<Reducer> partials(operation_);
      tilings[chunk.piece].visit(chunk.index,
                                 [&](const auto& cells) { body.accumulate(cells, partials); });
      double value;
      operation_.init(value);
      partials.join_into(value);
      atomic_join(operation_, slots_ + chunk.piece, value);
    }
  }

  // A result shows the shape of the kernels that loop.
  ChosenShape shape(const Plan& /*plan*/) const override { return {}; }
  ChosenShape shape(Policy /*policy*/, const std::vector<IntBox>& /*boxes*/) const override {
    return {};
  }

 private:
  ReduceInto<Reducer> into(int slot) const { return {operation_, slots_ + slot}; }

  Kernel kernel_;
  Reducer operation_;
  double* slots_;
};

template <class Reducer>
struct JoinSlots {
  Reducer reducer;
  double* slots;
  int count;

  KOKKOS_FUNCTION void operator()(const PartTeams::member_type& team) const {
    const double value = join_in_team(team, reducer, slots, 0, count);
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count),
                         [&](int n) { reducer.init(slots[n]); });
    if (team.team_rank() == 0) reducer.reference() = value;
  }

  void on_host() const {
    reducer.init(reducer.reference());
    for (int n = 0; n < count; ++n) {
      reducer.join(reducer.reference(), slots[n]);
      reducer.init(slots[n]);
    }
  }
};

template <class Reducer>
class JoinPhase : public Phase {
 public:
  JoinPhase(const std::string& name, const Reducer& reducer, int boxes)
      : label_("partita::" + name),
        reducer_(reducer),
        slots_(allocate<double>(name + " of each box", std::max(boxes, 1))) {
    clear();
  }

  void reset() override { clear(); }

  double* slots() const { return slots_.data(); }

  std::unique_ptr<Launcher> prepare(const LaunchChoice& /*choice*/) const override {
    return std::make_unique<Joiner>(label_,
                                    JoinSlots<Reducer>{reducer_, slots(), slots_.extent_int(0)});
  }

 private:
  class Joiner : public OneTaskLauncher {
   public:
    Joiner(const std::string& label, const JoinSlots<Reducer>& join) : label_(label), join_(join) {}

    void launch_task(const Instance& instance, int /*slot*/, int /*parity*/) const override {
      Kokkos::parallel_for(label_, PartTeams(instance.space, 1, part_team), join_);
    }
    void append_task(GraphNode& node, int /*slot*/, int /*parity*/) const override {
      AppendNode{label_, node}(PartTeams(Space(), 1, part_team), join_);
    }
    void run_chunks(int /*slot*/, int /*first*/, int /*last*/, int /*parity*/) const override {
      if constexpr (!on_gpu) join_.on_host();
    }

   private:
    const std::string& label_;
    JoinSlots<Reducer> join_;
  };

  void clear() const {
    double identity;
    reducer_.init(identity);
    Kokkos::deep_copy(slots_, identity);
  }

  std::string label_;
  Reducer reducer_;
  Array<double> slots_;
};

}  // namespace partita
