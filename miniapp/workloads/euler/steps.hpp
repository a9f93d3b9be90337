// The Euler step, with either kind of kernel.
#pragma once

#include "miniapp/program/step.hpp"
#include "miniapp/workloads/euler/options.hpp"

namespace partita::euler {

struct Fields {
  Fields(Mesh& mesh, bool with_lambda);

  Field<double> conserved;
  Field<double> midway;  // after the first stage
  ReducedValue dt;

  // Only for the lambda.
  Field<double> primitives{};
  std::vector<Field<double>> fluxes;  // for each of the layout's axes
};

Program lambda_step(Mesh& mesh, const Fields& fields);
Program tuned_step(Mesh& mesh, const Fields& fields);

}  // namespace partita::euler
