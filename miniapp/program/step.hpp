// Records a step as a user of the library would launch it. Each call names the fields that it reads
// and writes, from which the task graph follows, so that every strategy can run the step.
#pragma once

#include <numeric>

#include "miniapp/backend/ranks.hpp"
#include "miniapp/fields/mesh.hpp"
#include "miniapp/program/chain_phase.hpp"
#include "miniapp/program/exchange_phases.hpp"
#include "miniapp/program/reduction.hpp"
#include "miniapp/program/step_graph.hpp"
#include "partita/over.hpp"

namespace partita {

// The ghost cells that a fill stores.
enum class Ghosts {
  faces,
  with_corners,
  beside_gather  // only those that a gather cannot read in place
};

class Step {
 public:
  // Costs are in cells of a kernel, which in a solver moves about five values for each.
  Step(Mesh& mesh, KernelKind kernel, double cost_of_ghost_value = 0.2)
      : mesh_(mesh), graph_(mesh.layout(), cost_of_ghost_value) {
    program_.kernel = kernel;
  }

  // The two fields trade places after every step.
  void alternate(const Exchanged& one, const Exchanged& other) {
    graph_.alternate(one.number, other.number);
  }

  const Mesh& mesh() const { return mesh_; }

  // For each box, the indices of its View that a kernel visits.
  std::vector<Box> ranges(const Over& over) const;

  template <class Kernel>
  void parallel_for(const std::string& name, const Over& over, const Accesses& uses,
                    const Kernel& kernel) {
    const std::vector<Box> boxes = ranges(over);
    graph_.add_kernel(name, boxes, uses);
    add_lambda_phase(program_, name, boxes).add_kernel(kernel);
  }

  // `Operation` is Kokkos::Min, Kokkos::Max or Kokkos::Sum. The result is that of all ranks.
  template <template <class, class> class Operation, class Kernel>
  void parallel_reduce(const std::string& name, const Over& over, const Accesses& uses,
                       const Kernel& kernel, const ReducedValue& result) {
    using Reducer = DeviceReducer<Operation>;
    const std::vector<Box> boxes = ranges(over);
    graph_.add_reduction(name, boxes, uses, result.number);
    if (mesh_.is_outline()) return;
    const Reducer reducer(result.value);
    add_reduction_phases(program_, name, boxes, kernel, reducer);
    add_join_of_ranks(result,
                      [reducer](double& value, double other) { reducer.join(value, other); });
  }

  // A kernel over the cells of these boxes. Unless this is an outline, add_phase(program) adds it.
  // If it gathers, that is from the field of the last fill.
  void add_kernel(const std::string& name, const std::vector<int>& boxes, const Accesses& uses,
                  const std::function<void(Program&)>& add_phase);

  // make_chain(halo) gives a chain that gathers `gathered`. Its temporaries are no fields, so
  // `uses` leaves them out.
  template <class MakeChain>
  void gather(const std::string& name, const Field<double>& gathered, Accesses uses,
              const MakeChain& make_chain) {
    begin_fill(exchanged<double>({gathered}), Ghosts::beside_gather);
    end_fill();
    std::vector<int> all(mesh_.layout().size());
    std::iota(all.begin(), all.end(), 0);
    add_kernel(name, all, uses.gathering(gathered), [&](Program& program) {
      add_chain_phase(program, name, mesh_, std::vector{make_chain(mesh_.halo(/*corners=*/false))});
    });
  }

  // As Halo::fill, for T = float or double.
  template <class T>
  void fill(const Field<T>& field, bool corners = false) {
    begin_fill(exchanged<T>({field}), corners ? Ghosts::with_corners : Ghosts::faces);
    end_fill();
  }

  // As Halo::begin and Halo::end.
  void begin_fill(const Exchanged& field, Ghosts ghosts);
  bool waits_for_message(int box) const;
  void end_fill();

  // As Halo::average_down, if the levels are coupled.
  void average_down(const Exchanged& field);
  void average_down(const Field<double>& field) { average_down(exchanged<double>({field})); }

  // As FluxRegister::add and reflux, if the levels are conservative.
  void add_fluxes(const RegisterField& sums, int axis, const Field<double>& fluxes,
                  const LevelWeights& weights, const ReducedValue& factor);
  void reflux(const RegisterField& sums, const Field<double>& field);

  Program finish() &&;

 private:
  struct BegunFill {
    const detail::ExchangePlan* plan = nullptr;
    int field = 0;
    int components = 0;
    std::vector<std::shared_ptr<Phase>> left;
  };

  void append(const std::vector<std::shared_ptr<Phase>>& phases);
  void append(const ExchangePhases& round);
  void add_join_of_ranks(const ReducedValue& result, ranks::Join join);

  Mesh& mesh_;
  StepGraphBuilder graph_;
  Program program_;
  BegunFill fill_;
  double exchanged_bytes_ = 0;  // for each ghost cell, in a step
};

}  // namespace partita
