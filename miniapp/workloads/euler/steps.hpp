// The Euler step, as a launch for each kernel or with a chain for each stage.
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
Program chained_step(Mesh& mesh, const Fields& fields);
Program hand_written_step(Mesh& mesh, const Fields& fields);

// For the last two, whose stages each read one state and write the next.
using AddStage = void (*)(Step& step, const Fields& fields, double kept, const Field<double>& from,
                          const Field<double>& to);
Program step_of_stages(Mesh& mesh, const Fields& fields, AddStage add_one_stage);

}  // namespace partita::euler
