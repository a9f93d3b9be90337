// A whole workload from a lambda's step and its formula. examples/own_workload.cpp shows how.
#pragma once

#include "miniapp/fields/cells.hpp"
#include "miniapp/program/step.hpp"

namespace partita {

// The start values around one cell. A neighbour has its own whether or not a box holds it.
struct StartValues {
  Point cell;
  int dimensions;

  // Along an axis that the layout lacks, the neighbours are the cell itself.
  double operator()(int di, int dj, int dk, int component = 0) const {
    return seed(cell[0] + di, cell[1] + (dimensions > 1 ? dj : 0),
                cell[2] + (dimensions > 2 ? dk : 0), component);
  }
};

// A step that reads one field and writes another.
struct LambdaStep {
  int ghosts;
  int components;
  void (*record)(Step& step, const Field<double>& in, const Field<double>& out);
  double (*expected)(const StartValues& in, int component);
};

class LambdaWorkload : public Workload {
 public:
  LambdaWorkload(const Layout& layout, const LambdaStep& given)
      : given_(given),
        mesh_(layout, {{{given.ghosts, given.ghosts, given.ghosts}}}, Mesh::Purpose::running) {
    Step step(mesh_, KernelKind::lambda);
    given.record(step, in_, out_);
    lambda_program_ = std::move(step).finish();
    lambda_obstacle_.clear();
    traits_.items = static_cast<double>(layout.cells());
    traits_.bytes = 2 * sizeof(double) * given.components * traits_.items;
    traits_.checks = {"every cell against its formula"};
    traits_.notes = mesh_.notes();
  }

  // The ghost cells that the step has to fill start as NaN, and the others keep their start values.
  // To find which are which, it fills the halo while the boxes' own cells are NaN.
  void poison() override {
    frames_.set(in_, Seeds{});
    cells_.set(in_, Poison{});
    fence_all();
    mesh_.halo(true).fill(in_.pack);
    fence_all();
    cells_.set(in_, Seeds{});
    Kokkos::deep_copy(out_.values, not_a_number);
    lambda_program_.reset();
  }

  Check check() override {
    if (!expected_) expected_.emplace(expected_values(), given_.components);
    return cells_.check(out_, *expected_);
  }

 private:
  std::vector<double> expected_values() const {
    const Layout& layout = mesh_.layout();
    std::vector<double> values;
    for (int c = 0; c < given_.components; ++c)
      for (const Partition& partition : layout.partitions())
        for_each_point(partition.box, [&](const Point& cell) {
          values.push_back(given_.expected({cell, layout.dimensions()}, c));
        });
    return values;
  }

  LambdaStep given_;
  Mesh mesh_;
  Field<double> in_ = mesh_.add_field<double>("input", given_.components);
  Field<double> out_ = mesh_.add_field<double>("output", given_.components);
  Cells cells_{*in_.storage};
  Cells frames_{*in_.storage, mesh_.rules()};
  std::optional<ExpectedValues> expected_;
};

inline WorkloadRecipe lambda_recipe(const LambdaStep& step) {
  const auto footprint = [step](const Layout& layout) {
    const double field =
        sizeof(double) * Storage::estimate_in_frames(layout, step.ghosts, step.components);
    return Footprint{2 * field, field, field, 10000.0 * layout.size()};
  };
  WorkloadRecipe recipe{footprint, [step](const Layout& layout) {
                          return std::make_unique<LambdaWorkload>(layout, step);
                        }};
  recipe.kernels = {KernelKind::lambda};
  recipe.ghosts = step.ghosts;
  return recipe;
}

}  // namespace partita
