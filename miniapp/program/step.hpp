// Records a step as a user of the library would launch it. Each call names the fields that it reads
// and writes, from which the task graph follows, so that every strategy can run the step.
#pragma once

#include "miniapp/backend/ranks.hpp"
#include "miniapp/fields/mesh.hpp"
#include "miniapp/program/chain_phase.hpp"
#include "miniapp/program/reduction.hpp"
#include "miniapp/program/step_graph.hpp"
#include "partita/over.hpp"

namespace partita {

class Step {
 public:
  Step(Mesh& mesh, KernelKind kernel) : mesh_(mesh), graph_(mesh.layout()) {
    program_.kernel = kernel;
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
    const auto join = std::make_shared<JoinPhase<Reducer>>(name, reducer, mesh_.layout().size());
    add_lambda_phase(program_, name, boxes)
        .add_any(
            std::make_unique<ReductionOfType<Kernel, Reducer>>(kernel, reducer, join->slots()));
    program_.phases.push_back(join);
    add_join_of_ranks(result,
                      [reducer](double& value, double other) { reducer.join(value, other); });
  }

  // make_chain(halo) gives a chain that gathers `gathered`. Its temporaries are no fields, so
  // `uses` leaves them out.
  template <class MakeChain>
  void gather(const std::string& name, const Field<double>& gathered, const Accesses& uses,
              const MakeChain& make_chain) {
    exchange_beside_gather(name, gathered, uses);
    if (mesh_.is_outline()) return;
    const Halo& halo = mesh_.halo(/*corners=*/false);
    program_.phases.push_back(std::make_shared<ChainPhase<decltype(make_chain(halo))>>(
        name, halo.cells(), mesh_.layout().dimensions(), make_chain(halo)));
  }

  // As Halo::fill, for T = float or double.
  template <class T>
  void fill(const Field<T>& field, bool corners = false);

  // As Halo::average_down, if the levels are coupled.
  template <class T>
  void average_down(const Field<T>& field);

  // As FluxRegister::add and reflux, if the levels are conservative.
  void add_fluxes(const RegisterField& sums, int axis, const Field<double>& fluxes,
                  const LevelWeights& weights, const ReducedValue& factor);
  void reflux(const RegisterField& sums, const Field<double>& field);

  Program finish() &&;

 private:
  void exchange_beside_gather(const std::string& name, const Field<double>& gathered,
                              const Accesses& uses);

  template <class T>
  void add_round(const HaloState& halo, HaloExchange& exchange, const StageTables& local,
                 const std::string& label, const Field<T>& field);

  // `unpacking` may have a buffer of its own.
  template <class Fields>
  void add_stages(const std::string& label, const StageTables& local,
                  const ExchangeLaunch<Fields>& launch, const ExchangeLaunch<Fields>& unpacking,
                  std::shared_ptr<void> kept = {});
  void add_join_of_ranks(const ReducedValue& result, ranks::Join join);

  Mesh& mesh_;
  StepGraphBuilder graph_;
  Program program_;
  double exchanged_bytes_ = 0;  // for each ghost cell, in a step
};

}  // namespace partita
