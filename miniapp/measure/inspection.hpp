// What `partita inspect` finds out about a case. It needs neither Kokkos nor any field data.
#pragma once

#include "miniapp/input/case.hpp"
#include "partitions/layout_summary.hpp"
#include "partitions/rank_model.hpp"

namespace partita {

struct PartitionerTrial {
  std::string name;
  AssignmentQuality quality;
  double speedup;  // over one part, if each task takes its modelled cost
  double seconds;  // that the partitioner took
  Assignment assignment;
};

// The task graph of the case's first workload that has a halo, or else of the default stencil.
struct GraphInspection {
  std::string label;
  TaskGraph graph;
  double seconds = 0;  // to build it
  double halo_bytes = 0;
  int parts = 0;
  std::vector<PartitionerTrial> trials;  // if parts were asked for
};

// The same workload on several rank counts.
struct RankModel {
  std::string partitioner;
  bool each_level;  // was dealt on its own
  ModelSpeeds speeds;
  std::vector<RankForecast> forecasts;
};

struct Inspection {
  const Case& the_case;
  LayoutSummary summary;
  std::optional<GraphInspection> graph;
  std::optional<RankModel> model;
};

GraphInspection inspect_graph(const Case& the_case, int parts);
RankModel model_ranks(const Case& the_case, const std::vector<int>& counts,
                      const ModelSpeeds& speeds);

}  // namespace partita
