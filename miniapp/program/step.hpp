// Records a step on a mesh as a user of the library would launch it, so that every strategy can run
// it. The task graph follows from the fields and reduced values that each kernel captures.
#pragma once

#include "miniapp/backend/ranks.hpp"
#include "miniapp/fields/mesh.hpp"
#include "miniapp/program/builder.hpp"
#include "miniapp/program/tasks_phase.hpp"
#include "partita/exchange_tasks.hpp"
#include "partita/reduction_tasks.hpp"

namespace partita {

enum class ExchangeKind { fill, beside_gather, average_down };

// A field as a step exchanges it, whatever its type.
struct Exchanged {
  using Make = std::function<std::vector<ExchangeTasks>(const HaloTasks&, ExchangeKind)>;

  int number;
  int components;
  int value_bytes;
  StartValue start;
  std::vector<Make> by_parity;

  // `field` is anything that a halo takes.
  template <class HaloField>
  static Make maker(const HaloField& field) {
    return [field](const HaloTasks& halo, ExchangeKind kind) {
      if (kind == ExchangeKind::average_down) return halo.average_down(field);
      return std::vector{kind == ExchangeKind::fill ? halo.fill(field) : halo.beside_gather(field)};
    };
  }
};

// For T = float or double. Odd steps take the second field, if there is one.
template <class T>
Exchanged exchanged(const std::vector<Field<T>>& by_parity);

class Step : private ProgramBuilder {
 public:
  // Costs are in cells of a kernel, which in a solver moves about five values for each.
  Step(Mesh& mesh, KernelKind kernel, double cost_of_ghost_value = 0.2)
      : ProgramBuilder(mesh.layout().size(), kernel),
        mesh_(mesh),
        kernel_(kernel),
        cost_of_ghost_value_(cost_of_ghost_value) {}

  const Mesh& mesh() const { return mesh_; }

  // For each box, the indices of its View that a kernel visits.
  std::vector<Box> ranges(const Over& over) const;

  // The kernel counts as reading a field whose `read_only` it captures, and as writing one whose
  // `pack` it captures.
  template <class Kernel>
  void parallel_for(const std::string& name, const Over& over, const Kernel& kernel) {
    parallel_for(name, over, mesh_.accesses_of(captured_packs(kernel)), kernel);
  }

  // `Operation` is Kokkos::Min, Kokkos::Max or Kokkos::Sum. The result is that of all ranks.
  template <template <class, class> class Operation, class Kernel>
  void parallel_reduce(const std::string& name, const Over& over, const Kernel& kernel,
                       const ReducedValue& result) {
    parallel_reduce<Operation>(name, over, mesh_.accesses_of(captured_packs(kernel)), kernel,
                               result);
  }

  // Both again, for a kernel whose captures do not tell what it touches.
  template <class Kernel>
  void parallel_for(const std::string& name, const Over& over, const Accesses& uses,
                    const Kernel& kernel) {
    const std::vector<Box> boxes = ranges(over);
    ProgramBuilder::add_kernel(name, tasks_over(boxes), uses, lambda_phase(name, boxes, kernel));
  }

  template <template <class, class> class Operation, class Kernel>
  void parallel_reduce(const std::string& name, const Over& over, const Accesses& uses,
                       const Kernel& kernel, const ReducedValue& result) {
    using Reducer = Operation<double, Space::memory_space>;
    using Reduction = ReductionTasks<Kernel, Reducer>;
    const std::vector<Box> boxes = ranges(over);
    if (mesh_.is_outline()) return add_reduction(name, boxes, uses, result, {});
    const Reducer reducer(result.value);
    const Reduction tasks("partita::" + name, Plan(main_instance().space, boxes, "separate"),
                          kernel, reducer);
    const auto on_plan = [tasks](const Plan& plan) {
      return TasksByParity{std::make_shared<Reduction>(tasks.with_plan(plan))};
    };
    add_reduction(name, boxes, uses, result,
                  {phase_on_plans(boxes, on_plan),
                   single_task_phase(tasks.join(), [tasks] { tasks.clear(); }),
                   [reducer](double& value, double other) { reducer.join(value, other); }});
  }

  // The chain of halo.gather(field, temporary, first), and then the other links.
  template <class First, class... Links>
  void gather(const std::string& name, const Field<double>& field,
              const Temporary<double>& temporary, const First& first, const Links&... links) {
    begin_fill(exchanged<double>({field}), ExchangeKind::beside_gather);
    end_fill();
    Accesses uses = accesses_of_chain(captured_packs(first), captured_packs(chain(links...)));
    uses.reads.push_back(field.number);
    add_kernel(name, all_boxes(mesh_.layout().size()), uses.gathering(field), [&] {
      const Halo& halo = mesh_.halo(/*corners=*/false);
      return chain_phase(name, kernel_, halo.cells(), mesh_.layout().dimensions(),
                         chain(halo.gather(field.pack, temporary, first), links...));
    });
  }

  // Any phase with a task for the cells of each of these boxes. An outline does not make it. If it
  // gathers, the exchange beside that gather must have been the last one.
  void add_kernel(const std::string& name, const std::vector<int>& boxes, const Accesses& uses,
                  const std::function<std::shared_ptr<Phase>()>& make_phase);

  // As Halo::fill, for T = float or double.
  template <class T>
  void fill(const Field<T>& field, bool corners = false) {
    begin_fill(exchanged<T>({field}), ExchangeKind::fill, corners);
    end_fill();
  }

  // As Halo::begin and Halo::end.
  void begin_fill(const Exchanged& field, ExchangeKind kind, bool corners = false);
  bool waits_for_message(int box) const;
  void end_fill() { end_round(fill_); }

  // As Halo::average_down, if the levels are coupled.
  void average_down(const Exchanged& field);
  void average_down(const Field<double>& field) { average_down(exchanged<double>({field})); }

  // As FluxRegister::add and reflux, if the levels are conservative.
  void add_fluxes(const RegisterField& sums, int axis, const Field<double>& fluxes,
                  const LevelWeights& weights, const ReducedValue& factor);
  void reflux(const RegisterField& sums, const Field<double>& field);

  // The two fields trade places after every step.
  void alternate(const Exchanged& one, const Exchanged& other) {
    ProgramBuilder::alternate(one.number, other.number);
  }

  Program finish() &&;

 private:
  struct ReductionPhases {
    std::shared_ptr<Phase> of_boxes;
    std::shared_ptr<Phase> join;
    ranks::Join join_ranks;
  };

  // One exchange. On several ranks it has five phases: pack, post, local, wait and unpack.
  struct Round {
    enum class Writes { ghosts, cells, sums };

    std::string name;
    Writes writes;
    int field;
    int components;
    ExchangeOutline outline;
    std::vector<ExchangeTasks> by_parity;  // empty if the step is only outlined
  };
  using Stage = std::unique_ptr<Tasks> (ExchangeTasks::*)(const Tasks* like) const;
  using MessageCall = void (ExchangeTasks::*)(const Instance&) const;

  static std::vector<BoxTask> tasks_over(const std::vector<Box>& ranges);
  Accesses accesses_of_chain(CapturedPacks first, const CapturedPacks& others) const;
  void add_reduction(const std::string& name, const std::vector<Box>& ranges, Accesses uses,
                     const ReducedValue& result, const ReductionPhases& phases);

  std::vector<Round> rounds_of(const Exchanged& field, ExchangeKind kind, bool corners);
  void begin_round(const Round& round);
  void end_round(const Round& round);
  void add_stage(const Round& round, const std::vector<ExchangeOutline::Task>& tasks, Stage stage);
  void add_message_call(const Round& round, MessageCall call);
  std::vector<Datum> written_by(const Round& round, int task);

  Mesh& mesh_;
  KernelKind kernel_;
  double cost_of_ghost_value_;
  Round fill_{};                // the last one
  double exchanged_bytes_ = 0;  // for each ghost cell, in a step

  // All exchanges share the halo's buffer. It holds the messages, and for each box the coarse cells
  // that it takes slopes from.
  OtherData buffer_;
  // Keeps the host's calls in one order on all ranks, even when no kernel runs between them.
  OtherData wire_;
};

}  // namespace partita
