#include "partitions/metis.hpp"

#include <metis.h>

#include <numeric>

namespace partita::detail {
namespace {

// METIS adds weights up in 32 bits.
std::vector<idx_t> metis_weights(const std::vector<double>& weights) {
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  const double scale = sum > 0 ? (1 << 28) / sum : 0;
  std::vector<idx_t> scaled;
  scaled.reserve(weights.size());
  for (const double weight : weights) scaled.push_back(1 + static_cast<idx_t>(weight * scale));
  return scaled;
}

}  // namespace

bool has_metis() { return true; }

Assignment cut_with_metis(const AssignmentProblem& problem) {
  std::vector<idx_t> starts{0};
  std::vector<idx_t> adjacent;
  std::vector<double> bytes;
  for (const auto& neighbours : problem.neighbours) {
    for (const Neighbour& neighbour : neighbours) {
      adjacent.push_back(neighbour.partition);
      bytes.push_back(neighbour.bytes);
    }
    starts.push_back(static_cast<idx_t>(adjacent.size()));
  }

  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = 1;
  idx_t vertices = problem.layout.size();
  idx_t constraints = 1;
  idx_t parts = problem.parts;
  idx_t cut = 0;
  std::vector<idx_t> assignment(vertices);
  const int status =
      METIS_PartGraphKway(&vertices, &constraints, starts.data(), adjacent.data(),
                          metis_weights(problem.costs).data(), nullptr, metis_weights(bytes).data(),
                          &parts, nullptr, nullptr, options.data(), &cut, assignment.data());
  if (status != METIS_OK)
    throw std::runtime_error("METIS failed with status " + std::to_string(status));
  return {assignment.begin(), assignment.end()};
}

}  // namespace partita::detail
