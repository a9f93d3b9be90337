// The Euler step with a kernel written by hand for each stage. It is the chain's yardstick.
#include "miniapp/program/tuned_phase.hpp"
#include "miniapp/workloads/euler/steps.hpp"

#ifdef PARTITA_GPU
#include "miniapp/workloads/euler/hand_written/column.hpp"
#else
#include "miniapp/workloads/euler/hand_written/host_sweep.hpp"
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

void add_stage(Step& step, const Fields& fields, double kept, const Field<double>& from,
               const Field<double>& to) {
  step.fill(from);
  const Mesh& mesh = step.mesh();
  const Layout& layout = mesh.layout();
  Program& program = step.begin_tuned_kernel(
      "stage", reading(fields.conserved, from).with_value(fields.dt).writing(to));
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

Program hand_written_step(Mesh& mesh, const Fields& fields) {
  return step_of_stages(mesh, fields, add_stage);
}

}  // namespace partita::euler
