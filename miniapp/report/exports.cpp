// A case's layout and graph, for other programs or for Partita itself to read.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "miniapp/report/report.hpp"

namespace partita {
namespace {

std::string indices(const Point& point, const Layout& layout, const char* separator) {
  return fmt::format("{}",
                     fmt::join(point.begin(), point.begin() + layout.dimensions(), separator));
}

// A mapping is for the boxes as they were read, so it cannot follow boxes that were cut or left
// out.
void write_all_but_layout(std::ostream& out, const Case& the_case,
                          const std::filesystem::path& folder) {
  Node rest = the_case.resolved;
  Node& layout = *rest.find("layout");
  const bool reshaped = layout.find("levels") != nullptr || layout.find("max_box") != nullptr;
  const bool loses_mapping = reshaped && rest.find("ranks")->find("mapping") != nullptr;
  if (loses_mapping)
    out << "# ranks.mapping is left out, since it is for other boxes than these.\n";
  rest.children.remove_if([&](const Node& node) {
    return node.key == "layout" || (node.key == "ranks" && loses_mapping);
  });
  rebase_paths(rest, std::filesystem::path(the_case.source).parent_path(), folder);
  write_yaml(out, rest);
}

void write_ratios(std::ostream& out, const Layout& layout) {
  std::vector<std::string> ratios;
  for (int number = 1; number < layout.level_count(); ++number) {
    const Point own = layout.ratios(number);
    ratios.push_back(layout.has_equal_ratios(number) ? std::to_string(own[0])
                                                     : "[" + indices(own, layout, ", ") + "]");
  }
  if (!ratios.empty()) out << fmt::format("  ratio: [{}]\n", fmt::join(ratios, ", "));
}

// Each one that does not follow from the coarser level's.
void write_domains(std::ostream& out, const Layout& layout) {
  const std::vector<Box> all = layout.domains();
  std::vector<std::string> domains;
  for (int number = 0; number < layout.level_count(); ++number) {
    const Level& level = layout.levels()[number];
    const bool follows = !domains.empty() && level.boxes > 0 &&
                         can_refine(all[number - 1], layout.ratios(number)) &&
                         refined(all[number - 1], layout.ratios(number)) == all[number];
    if (!level.domain || follows) continue;
    domains.push_back(
        fmt::format("{{lo: [{}], hi: [{}]{}}}", indices(level.domain->lo, layout, ", "),
                    indices(level.domain->hi, layout, ", "),
                    number > 0 || level.boxes == 0 ? fmt::format(", level: {}", number) : ""));
  }
  if (domains.size() == 1) out << "  domain: " << domains[0] << '\n';
  if (domains.size() > 1)
    out << fmt::format("  domain:\n    - {}\n", fmt::join(domains, "\n    - "));
}

void write_mesh_options(std::ostream& out, const Layout& layout) {
  const MeshOptions& mesh = layout.mesh();
  if (mesh.ghosts) out << "  ghosts: " << *mesh.ghosts << '\n';
  if (mesh.periodic)
    out << fmt::format(
        "  periodic: [{}]\n",
        fmt::join(mesh.periodic->begin(), mesh.periodic->begin() + layout.dimensions(), ", "));
  if (mesh.pack_size) out << "  pack_size: " << *mesh.pack_size << '\n';
}

}  // namespace

// Of a share, this writes all boxes, each with its rank.
void write_boxes(std::ostream& out, const Inspection& inspection) {
  const Layout& layout = inspection.the_case.layout.whole();
  const Share* share = inspection.the_case.layout.share();
  out << "level";
  for (const char* bound : {"lo", "hi"})
    for (int axis = 0; axis < layout.dimensions(); ++axis)
      out << ',' << bound << '_' << "ijk"[axis];
  bool with_ratios = false;
  for (int level = 1; level < layout.level_count(); ++level)
    with_ratios |= layout.ratios(level)[0] != 2 || !layout.has_equal_ratios(level);
  out << (share != nullptr ? ",rank" : "") << (layout.has_costs() ? ",cost" : "");
  for (int axis = 0; axis < layout.dimensions() && with_ratios; ++axis)
    out << ",ref_ratio_"
        << "ijk"[axis];
  out << '\n';
  for (int p = 0; p < layout.size(); ++p) {
    const Box& box = layout[p].box;
    out << fmt::format("{},{},{}", layout[p].level, indices(box.lo, layout, ","),
                       indices(box.hi, layout, ","));
    if (share != nullptr) out << ',' << share->owners[p];
    if (const auto& cost = layout[p].cost) out << fmt::format(",{}", *cost);
    if (with_ratios)
      out << ','
          << indices(layout[p].level > 0 ? layout.ratios(layout[p].level) : Point{1, 1, 1}, layout,
                     ",");
    out << '\n';
  }
}

void write_case(std::ostream& out, const Inspection& inspection,
                const std::filesystem::path& folder) {
  const Case& the_case = inspection.the_case;
  const Layout& layout = the_case.layout.whole();
  write_all_but_layout(out, the_case, folder);
  out << "layout:\n";
  write_ratios(out, layout);
  write_domains(out, layout);
  write_mesh_options(out, layout);
  if (const Share* share = the_case.layout.share(); the_case.layout.stands_alone())
    out << fmt::format("  share: {{ranks: {}, rank: {}, mapping: [{}]}}\n", share->ranks,
                       share->rank, fmt::join(share->owners, ", "));
  out << "  boxes:\n";
  for (const Partition& partition : layout.partitions())
    out << fmt::format("    - {{lo: [{}], hi: [{}], level: {}{}}}\n",
                       indices(partition.box.lo, layout, ", "),
                       indices(partition.box.hi, layout, ", "), partition.level,
                       partition.cost ? fmt::format(", cost: {}", *partition.cost) : "");
}

// Edges from the step before are dashed. With --parts, a task's colour is the part that the last
// partitioner gave it.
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
