// The Euler step with one kernel for each stage, which reads a state and writes the next.
#include "miniapp/program/tuned_phase.hpp"
#include "miniapp/workloads/euler/steps.hpp"

#ifdef PARTITA_GPU
#include "miniapp/workloads/euler/column.hpp"
#else
#include "miniapp/workloads/euler/host_sweep.hpp"
#endif

namespace partita::euler {
namespace {

struct StageBody {
  using Tiling = BoxTiling<16, 384>;  // with more threads, a GPU would spill their registers

  Stage stage;

  template <class Cells>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Cells& cells) const {
    take_stage(stage, cells);
  }
};

void find_time_step(Step& step, const Fields& fields) {
  const auto u = fields.conserved.pack;
  const int dimensions = step.mesh().layout().dimensions();
  step.parallel_reduce<Kokkos::Min>(
      "dt", Over::cells, reading(fields.conserved),
      independent(KOKKOS_LAMBDA(int b, int i, int j, int k, double& least) {
        least = lesser(least, time_step(primitive(load(u[b], i, j, k)), dimensions));
      }),
      fields.dt);
}

void add_stage(Step& step, const Fields& fields, double kept, const Field<double>& from,
               const Field<double>& to) {
  const Mesh& mesh = step.mesh();
  const Layout& layout = mesh.layout();
  Program& program = step.begin_tuned_kernel(
      "stage", reading(fields.conserved, from).with_value(fields.dt).writing(to));
  if (mesh.is_outline()) return;
  auto& phase = add_tuned_phase<StageBody>(program, "euler stage");
  for (int b = 0; b < layout.size(); ++b) {
    const Box& frame = mesh.frames()[b];
    for (const Box& piece : box_pieces(layout[b].box)) {
      const auto start = [&](const Field<double>& field) {
        return field.arena->views[b].data() + offset_in(frame, piece.lo);
      };
      const Stage stage{start(fields.conserved),
                        start(from),
                        start(to),
                        fields.dt.value.data(),
                        kept,
                        static_cast<int>(frame.extent(0)),
                        static_cast<int>(frame.extent(0) * frame.extent(1)),
                        static_cast<int>(frame.cells()),
                        layout.dimensions()};
      phase.add_piece(Extents::of(piece, layout[b].level), {stage});
    }
    phase.end_task();
  }
}

}  // namespace

Program tuned_step(Mesh& mesh, const Fields& fields) {
  Step step(mesh, KernelKind::tuned);
  find_time_step(step, fields);
  step.fill(fields.conserved);
  add_stage(step, fields, 0, fields.conserved, fields.midway);
  step.average_down(fields.midway);
  step.fill(fields.midway);
  add_stage(step, fields, 0.5, fields.midway, fields.conserved);
  step.average_down(fields.conserved);
  return std::move(step).finish();
}

}  // namespace partita::euler
