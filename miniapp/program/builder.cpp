#include "miniapp/program/builder.hpp"

#include <atomic>
#include <numeric>

namespace partita {

int new_number() {
  static std::atomic<int> made = 0;
  return made++;
}

std::vector<int> all_boxes(int count) {
  std::vector<int> boxes(count);
  std::iota(boxes.begin(), boxes.end(), 0);
  return boxes;
}

std::vector<BoxTask> task_for_each_box(const Layout& layout) {
  std::vector<BoxTask> tasks;
  tasks.reserve(layout.size());
  for (int b = 0; b < layout.size(); ++b) tasks.push_back({b, layout[b].box.volume()});
  return tasks;
}

ProgramBuilder::ProgramBuilder(int boxes, KernelKind kernel) : all_boxes_(all_boxes(boxes)) {
  program_.kernel = kernel;
  program_.neighbours.resize(boxes);
}

void ProgramBuilder::add_kernel(const std::string& name, const std::vector<BoxTask>& tasks,
                                const Accesses& uses, std::shared_ptr<Phase> phase) {
  begin_phase(name, std::move(phase));
  for (const BoxTask& task : tasks) {
    const std::vector<int> own{task.box};
    std::vector<Datum> reads = data_of(uses.reads, own, uses.values_read);
    std::vector<Datum> writes = data_of(uses.writes, own, uses.values_written);
    if (const std::optional<int> field = uses.gathered) {
      for (const int source : task.gathered_from) reads.push_back(cells_of(*field, source));
      writes.push_back(ghosts_of(*field, task.box));  // a chain that cannot be tiled fills them
    }
    graph_.add_task(task.box, task.cost, std::move(reads), std::move(writes));
  }
}

void ProgramBuilder::add_common(const std::string& name, double cost, const Accesses& uses,
                                std::shared_ptr<Phase> phase) {
  begin_phase(name, std::move(phase))
      .add_task(no_partition, cost, data_of(uses.reads, all_boxes_, uses.values_read),
                data_of(uses.writes, all_boxes_, uses.values_written));
}

Program ProgramBuilder::finish() && {
  program_.graph = std::move(graph_).build();
  return std::move(program_);
}

void ProgramBuilder::alternate(int field, int other) {
  graph_.double_buffer(cells_of(field, 0).field, cells_of(other, 0).field);
  graph_.double_buffer(ghosts_of(field, 0).field, ghosts_of(other, 0).field);
}

TaskGraphBuilder& ProgramBuilder::begin_phase(const std::string& name,
                                              std::shared_ptr<Phase> phase) {
  if (phase) program_.phases.push_back(std::move(phase));
  graph_.begin_phase(name);
  return graph_;
}

Datum ProgramBuilder::cells_of(int field, int box) {
  return {places_.try_emplace(field, 2 * static_cast<int>(places_.size())).first->second, box};
}

std::vector<Datum> ProgramBuilder::data_of(const std::vector<int>& fields,
                                           const std::vector<int>& boxes,
                                           const std::vector<int>& values) {
  std::vector<Datum> data;
  data.reserve(2 * fields.size() * boxes.size() + values.size());
  for (const int field : fields)
    for (const int box : boxes)
      data.insert(data.end(), {cells_of(field, box), ghosts_of(field, box)});
  for (const int value : values) data.push_back(value_of(value));
  return data;
}

}  // namespace partita
