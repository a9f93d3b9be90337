#include "miniapp/report/exports.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace partita {
namespace {

std::string indices(const Point& point, const Layout& layout, const char* separator) {
  return fmt::format("{}",
                     fmt::join(point.begin(), point.begin() + layout.dimensions(), separator));
}

}  // namespace

// Of a share, this writes all boxes, each with its rank.
void write_boxes(std::ostream& out, const Inspection& inspection) {
  const Layout& layout = inspection.run.layout.whole();
  const Share* share = inspection.run.layout.share();
  out << "level";
  for (const char* bound : {"lo", "hi"})
    for (int axis = 0; axis < layout.dimensions(); ++axis)
      out << ',' << bound << '_' << "ijk"[axis];
  out << (share != nullptr ? ",rank\n" : "\n");
  for (int p = 0; p < layout.size(); ++p) {
    const Box& box = layout[p].box;
    out << fmt::format("{},{},{}", layout[p].level, indices(box.lo, layout, ","),
                       indices(box.hi, layout, ","));
    if (share != nullptr) out << ',' << share->owners[p];
    out << '\n';
  }
}

void write_case(std::ostream& out, const Inspection& inspection) {
  const Case& run = inspection.run;
  const Layout& layout = run.layout.whole();
  Node rest = run.resolved;
  rest.children.remove_if(
      [](const Node& node) { return node.key == "layout" || node.key == "ranks"; });
  write_yaml(out, rest);

  out << "layout:\n";
  std::vector<int> ratios;
  for (int level = 1; level < layout.level_count(); ++level)
    ratios.push_back(layout.levels()[level].ratio);
  if (!ratios.empty()) out << fmt::format("  ratio: [{}]\n", fmt::join(ratios, ", "));
  if (const Level& coarsest = layout.levels()[0]; coarsest.domain && coarsest.boxes > 0)
    out << fmt::format("  domain: {{lo: [{}], hi: [{}]}}\n",
                       indices(coarsest.domain->lo, layout, ", "),
                       indices(coarsest.domain->hi, layout, ", "));
  if (const Share* share = run.layout.share(); run.layout.stands_alone())
    out << fmt::format("  share: {{ranks: {}, rank: {}, mapping: [{}]}}\n", share->ranks,
                       share->rank, fmt::join(share->owners, ", "));
  out << "  boxes:\n";
  for (const Partition& partition : layout.partitions())
    out << fmt::format("    - {{lo: [{}], hi: [{}], level: {}}}\n",
                       indices(partition.box.lo, layout, ", "),
                       indices(partition.box.hi, layout, ", "), partition.level);
}

// Edges from the step before are dashed. With parts, tasks are coloured by the last partitioner's.
void write_dot(std::ostream& out, const GraphInspection& inspection) {
  constexpr int colours = 12;
  const TaskGraph& graph = inspection.graph;
  out << "digraph step {\n  rankdir=LR;\n  node [shape=box, style=filled, colorscheme=set312];\n";
  for (int number = 0; number < graph.size(); ++number) {
    const Task& task = graph.tasks[number];
    const int part = inspection.trials.empty() || task.partition == no_partition
                         ? 0
                         : inspection.trials.back().assignment[task.partition];
    out << fmt::format("  t{} [label=\"{} {}\", fillcolor={}];\n", number, graph.phases[task.phase],
                       task.partition, 1 + part % colours);
  }
  for (int number = 0; number < graph.size(); ++number)
    for (const Edge& edge : graph.edges_into[number])
      out << fmt::format("  t{} -> t{}{};\n", edge.from, number,
                         edge.lag == 1 ? " [style=dashed, constraint=false]" : "");
  out << "}\n";
}

}  // namespace partita
