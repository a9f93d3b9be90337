// Deals partitions to parts, which are execution-space instances or ranks.
#pragma once

#include "partitions/neighbour_graph.hpp"
#include "partitions/task_graph.hpp"

namespace partita {

struct AssignmentProblem {
  const Layout& layout;
  const NeighbourGraph& neighbours;
  std::vector<double> costs;  // of each partition
  int parts;
};

// round-robin, knapsack, sfc and metis.
std::vector<std::string> partitioner_names();

// Empty unless this build lacks the partitioner's library, in which case assign() throws it.
std::string why_unavailable(const std::string& partitioner);

Assignment assign(const std::string& partitioner, const AssignmentProblem& problem);

// What a box weighs when it is dealt to a rank: its cells, those and the halo work on its faces, or
// the cost that the layout gives it.
enum class BoxCost { cells, faces, given };

// For each box, scaled so that they add up to the layout's cells.
std::vector<double> box_costs(const Layout& layout, BoxCost cost);

// METIS cuts the halos of a stencil of radius 1.
Assignment deal_to_ranks(const std::string& partitioner, const Layout& layout, int ranks,
                         BoxCost cost = BoxCost::cells);

// Deals each level on its own, as a code must that advances one level at a time.
Assignment deal_each_level(const std::string& partitioner, const Layout& layout, int ranks,
                           BoxCost cost = BoxCost::cells);

// For each level, its heaviest part's load over the mean, less 1.
std::vector<double> level_imbalances(const Layout& layout, const std::vector<double>& costs,
                                     const Assignment& assignment, int parts);

struct AssignmentQuality {
  std::vector<double> loads;  // of each part
  double imbalance = 0;       // the heaviest load over the mean, less 1
  double cut_bytes = 0;       // what crosses between parts in a step
};

AssignmentQuality assess(const Assignment& assignment, const AssignmentProblem& problem);

// Adds up the costs of each partition's tasks.
std::vector<double> partition_costs(const TaskGraph& graph, const std::vector<double>& task_costs,
                                    int partitions);

}  // namespace partita
