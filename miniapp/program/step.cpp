// A Step's kernels and reductions. Its exchanges are in step_exchanges.cpp.
#include "miniapp/program/step.hpp"

#include "miniapp/program/host_phase.hpp"

namespace partita {
namespace {

std::shared_ptr<Phase> join_of_ranks(const ReducedValue& result, const ranks::Join& join) {
  auto* const value = reinterpret_cast<std::byte*>(result.value.data());
  return std::make_shared<HostPhase>(
      [value, join, copy = pinned_bytes(sizeof(double))](const Instance& instance, int /*parity*/) {
        copy_bytes(instance, copy.get(), value, sizeof(double));
        finish_queued_work(instance);
        ranks::join_all(*reinterpret_cast<double*>(copy.get()), join);
        copy_bytes(instance, value, copy.get(), sizeof(double));
      });
}

}  // namespace

std::vector<Box> Step::ranges(const Over& over) const {
  const Layout& layout = mesh_.layout();
  std::vector<Box> found;
  found.reserve(layout.size());
  for (int b = 0; b < layout.size(); ++b)
    found.push_back(
        shifted(over.of(layout[b].box, layout.dimensions()), negated(mesh_.frames()[b].lo)));
  return found;
}

std::vector<BoxTask> Step::tasks_over(const std::vector<Box>& ranges) {
  std::vector<BoxTask> tasks;
  tasks.reserve(ranges.size());
  for (const Box& range : ranges) tasks.push_back({static_cast<int>(tasks.size()), range.volume()});
  return tasks;
}

Accesses Step::accesses_of_chain(CapturedPacks first, const CapturedPacks& others) const {
  first.read.insert(first.read.end(), others.read.begin(), others.read.end());
  first.written.insert(first.written.end(), others.written.begin(), others.written.end());
  Accesses uses = mesh_.accesses_of(first);
  // A chain may record in any of these, which its captures do not tell.
  for (const int sums : mesh_.flux_registers()) uses.writes.push_back(sums);
  return uses;
}

void Step::add_kernel(const std::string& name, const std::vector<int>& boxes, const Accesses& uses,
                      const std::function<std::shared_ptr<Phase>()>& make_phase) {
  std::vector<BoxTask> all = task_for_each_box(mesh_.layout());
  if (uses.gathered)
    for (const ExchangeOutline::Task& fill : mesh_.halo_outline(/*corners=*/false).fill().local)
      all[fill.number].gathered_from = fill.sources;
  std::vector<BoxTask> tasks;
  tasks.reserve(boxes.size());
  for (const int b : boxes) tasks.push_back(all[b]);
  ProgramBuilder::add_kernel(name, tasks, uses, mesh_.is_outline() ? nullptr : make_phase());
}

// Each box's task leaves a partial result, as if the value were a field too.
void Step::add_reduction(const std::string& name, const std::vector<Box>& ranges, Accesses uses,
                         const ReducedValue& result, const ReductionPhases& phases) {
  ProgramBuilder::add_kernel(name, tasks_over(ranges), uses.writing(result), phases.of_boxes);
  add_common(name, mesh_.layout().size() + 1, Accesses().writing(result).setting(result),
             phases.join);
  if (mesh_.layout().share() == nullptr) return;
  begin_phase("messages", mesh_.is_outline() ? nullptr : join_of_ranks(result, phases.join_ranks))
      .add_host_task({}, {value_of(result.number), value_of(wire_.number)});
}

Program Step::finish() && {
  Program program = static_cast<ProgramBuilder&&>(*this).finish();
  program.neighbours = neighbour_graph(mesh_.halo_plan(mesh_.rules().corners), exchanged_bytes_);
  return program;
}

}  // namespace partita
