// The step workload: its start, its check and its yardsticks.
#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/fields/cells.hpp"
#include "miniapp/workloads/recipes.hpp"
#include "miniapp/workloads/step/oracle.hpp"
#include "miniapp/workloads/step/recorder.hpp"

namespace partita::step {
namespace {

double value_bytes(const Description& step) {
  return step.single_precision ? sizeof(float) : sizeof(double);
}

double filled_cells(const HaloPlan& plan) {
  double cells = 0;
  for (const auto& regions : plan)
    for (const HaloRegion& region : regions)
      if (region.kind != HaloRegion::Kind::covered) cells += region.cells.volume();
  return cells;
}

// The least that each kernel, and the exchanges together, must do in a step.
std::vector<PhaseDemand> demands_of(Mesh& mesh, const Description& step, const TaskGraph& graph) {
  std::vector<PhaseDemand> demands;
  for (const Operation& operation : step.operations) {
    const std::string name = operation.is_exchange() ? "halo" : operation.name;
    auto demand = std::find_if(demands.begin(), demands.end(),
                               [&](const PhaseDemand& one) { return one.name == name; });
    if (demand == demands.end()) demand = demands.insert(demand, {name});
    const double indices = step.indices(mesh.layout(), operation.over);
    demand->bytes += value_bytes(step) * step.components_moved(operation) * indices;
    demand->flops += operation.flops * indices;
    for (const int field : operation.exchanged)
      demand->bytes += 2 * value_bytes(step) * step.fields[field].count *
                       filled_cells(mesh.halo_plan(operation.corners));
  }
  for (const Task& task : graph.tasks)
    for (PhaseDemand& demand : demands)
      if (demand.name == graph.phases[task.phase]) ++demand.launches;
  return demands;
}

template <class T>
class DescribedStep : public Workload {
 public:
  DescribedStep(const Layout& layout, const Description& description)
      : description_(description.in_dimensions(layout.dimensions())),
        mesh_(layout, description.halo, Mesh::Purpose::running) {
    lambda_program_ = recorder_.record();
    if (ranks::largest(lambda_program_.graph.size()) == 0)
      throw Unsupported("the step has nothing to do on this layout");
    lambda_obstacle_.clear();
    traits_.checked_steps = checked_steps;
    traits_.items = static_cast<double>(layout.cells());
    traits_.unit = "zone-cycles";
    traits_.time_each_phase = true;
    traits_.lists_phases = true;
    traits_.demands = demands_of(mesh_, description_, lambda_program_.graph);
    traits_.checks = {
        "every cell of every field, and every reduced value, after 2 steps against a plain "
        "computation on the host"};
    traits_.notes = mesh_.notes();
    traits_.notes.emplace_back(
        "these kernels are made from a description, so their times are a prediction for the real "
        "ones");
    if (description_.operations.size() < description.operations.size())
      traits_.notes.emplace_back(
          "kernels over the faces of an axis that the layout lacks are left out");
  }

  // Values stay between 0 and 6 for ever, so a sample needs no fresh ones.
  void poison() override {
    frames_.set(recorder_.all_fields(), Seeds{});
    for (int n = 0; n < static_cast<int>(description_.fields.size()); ++n)
      if (description_.is_scratch(n)) cells_.set(recorder_.field(n), Poison{});
    for (int n = 0; n < static_cast<int>(description_.values.size()); ++n)
      Kokkos::deep_copy(recorder_.values()[n].value, 1 / recorder_.scale_of(n));
    lambda_program_.reset();
  }

  Check check() override {
    if (!expected_cells_) {
      const Expected expected = oracle(mesh_.layout(), description_);
      expected_cells_.emplace(expected.cells);
      expected_values_ = expected.values;
    }
    const double tolerance = description_.single_precision ? 3e-5 : cell_tolerance;
    Check result = cells_.check(recorder_.all_fields(), *expected_cells_, tolerance);
    for (int n = 0; n < static_cast<int>(description_.values.size()) && result.fault.empty(); ++n) {
      double stored = 0;
      Kokkos::deep_copy(stored, recorder_.values()[n].value);
      const double wanted = expected_values_[n];
      if (!(std::abs(stored * recorder_.scale_of(n) - wanted) <= 10 * tolerance * wanted))
        result.fault =
            "the value of '" + description_.values[n].name + "' differs from the expected value";
    }
    return result;
  }

  std::vector<Reference> references() override {
    return {copy_yardstick(), arithmetic_yardstick()};
  }

 private:
  // As much data as the fields have, so that it fits in a cache if they do.
  Reference copy_yardstick() const {
    const auto half = static_cast<std::int64_t>(recorder_.all_fields().values.size() * sizeof(T) /
                                                (2 * sizeof(double)));
    const Array<double> values("partita::yardstick", 2 * half);
    Kokkos::deep_copy(values, 1.0);
    return {"unpartitioned-copy",
            [=] { plain_scale(values.data() + half, 0.5, values.data(), half); }, false,
            2.0 * sizeof(double) * static_cast<double>(half)};
  }

  // The kernels' own passes, with nothing to read.
  Reference arithmetic_yardstick() const {
    constexpr int passes = 256;
    constexpr int length = 64;
    const Space& space = main_instance().space;
    const Box box = box_of_size({length, 16, on_gpu ? 8192 : 4 * space.concurrency()});
    const Field<T> field = make_field<T>("yardstick", Storage::in_frames(mesh_.layout(), {box}, 1));
    DeviceTables tables;
    const Access<T>* write = tables.add("yardstick's table", std::vector<Access<T>>{{0, 1, {}, 1}});
    const IndicesAlongI* row = tables.add("yardstick's row", std::vector{IndicesAlongI{0, length}});
    const Kernel<T> kernel{pack_of<T>(field, {0}), {}, {}, {write, 1}, row, passes};
    Reference reference{"multiply-adds",
                        [plan = Plan(space, {box}), kernel, field, tables] {
                          fused_parallel_for("partita::multiply-adds", plan, kernel);
                        },
                        false};
    reference.yardstick_flops = 2 * chains * passes * box.volume();
    return reference;
  }

  Description description_;
  Mesh mesh_;
  Recorder<T> recorder_{mesh_, description_};
  Cells cells_{*recorder_.all_fields().storage};
  Cells frames_{*recorder_.all_fields().storage, mesh_.rules()};
  std::optional<ExpectedValues> expected_cells_;
  std::vector<double> expected_values_;
};

Footprint footprint_of(const Layout& layout, const Description& step) {
  const double values =
      Storage::estimate_in_frames(layout, step.halo.rules.widest(), step.components());
  const double own_values = step.components() * static_cast<double>(layout.cells());
  const double messages = layout.share() != nullptr ? 2 * (values - own_values) : 0;
  const double boxes = layout.size();
  return {value_bytes(step) * (values + messages),
          value_bytes(step) * values + sizeof(double) * own_values,
          sizeof(double) * (values + own_values),
          (5000 + 500.0 * static_cast<double>(step.operations.size())) * boxes};
}

std::unique_ptr<Workload> create(const Layout& layout, const Description& step) {
  if (step.single_precision) return std::make_unique<DescribedStep<float>>(layout, step);
  return std::make_unique<DescribedStep<double>>(layout, step);
}

Program outline_of(const Layout& layout, const Description& description) {
  const Description step = description.in_dimensions(layout.dimensions());
  Mesh mesh(layout, step.halo, Mesh::Purpose::outline);
  return step.single_precision ? Recorder<float>(mesh, step).record()
                               : Recorder<double>(mesh, step).record();
}

}  // namespace
}  // namespace partita::step

namespace partita {

WorkloadRecipe step_recipe(const step::Description& given) {
  return {[given](const Layout& layout) { return step::footprint_of(layout, given); },
          [given](const Layout& layout) { return step::create(layout, given); },
          [given](const Layout& layout) { return step::outline_of(layout, given); },
          true,
          {KernelKind::lambda}};
}

}  // namespace partita
