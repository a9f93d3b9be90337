// What `partita inspect` says about a case. It needs neither Kokkos nor any field data.
#pragma once

#include <ostream>

#include "miniapp/input/case.hpp"
#include "partitions/assignment.hpp"
#include "partitions/layout_summary.hpp"

namespace partita {

struct PartitionerTrial {
  std::string name;
  AssignmentQuality quality;
  double speedup;  // over one part, if each task takes its modelled cost
  double seconds;  // that the partitioner took
  Assignment assignment;
};

// The graph of the case's first workload that has edges, or else of the default stencil.
struct GraphInspection {
  std::string label;
  TaskGraph graph;
  double seconds = 0;  // to build it
  double halo_bytes = 0;
  int parts = 0;
  std::vector<PartitionerTrial> trials;  // if parts were asked for
};

struct Inspection {
  const Case& run;
  LayoutSummary summary;
  std::optional<GraphInspection> graph;
};

GraphInspection inspect_graph(const Case& run, int parts);

void write_text(std::ostream& out, const Inspection& inspection);
void write_json(std::ostream& out, const Inspection& inspection);
void write_boxes(std::ostream& out, const Inspection& inspection);
void write_dot(std::ostream& out, const GraphInspection& inspection);

}  // namespace partita
