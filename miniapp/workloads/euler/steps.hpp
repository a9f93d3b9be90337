// The Euler step, as a launch for each kernel or with a chain for each stage.
#pragma once

#include "miniapp/program/step.hpp"
#include "miniapp/workloads/euler/options.hpp"
#include "miniapp/workloads/euler/state.hpp"

namespace partita::euler {

struct Fields {
  Fields(Mesh& mesh, bool with_lambda);

  Field<double> conserved;
  Field<double> midway;  // after the first stage
  ReducedValue dt;
  RegisterField flux_sums;
  Array<CellSize> cell_sizes;  // of each box

  // Only for the lambda.
  Field<double> primitives{};
  std::vector<Field<double>> fluxes;  // for each of the layout's axes
};

// The w in a stage's u += w (f(i) - f(i + 1)), on each level.
LevelWeights weights_of(const Mesh& mesh, const Fields& fields, double kept, int axis);

Program lambda_step(Mesh& mesh, const Fields& fields);
Program chained_step(Mesh& mesh, const Fields& fields);

}  // namespace partita::euler
