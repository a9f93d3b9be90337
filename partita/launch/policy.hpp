// The ways to launch a kernel over boxes, and their names.
#pragma once

#include <string>
#include <vector>

#include "partitions/box.hpp"

namespace partita::detail {

enum class Policy { range, mdrange, team };

enum class Pattern {
  fused,
  separate,
  instances,
  graph,
  padded,
  team_per_box,
  team_per_row,
  box_loop,
  unchained,  // as fused, except that each kernel of a chain is a launch
};

// Whether it is one of the ways in which Kokkos codes put all their boxes in one launch today.
constexpr bool is_usual_single_launch(Pattern pattern) {
  return pattern == Pattern::padded || pattern == Pattern::team_per_box ||
         pattern == Pattern::team_per_row;
}

const std::vector<std::string>& policy_names();
const std::string& name_of(Policy policy);
const std::string& name_of(Pattern pattern);

// The policies that a pattern can use, its default first.
const std::vector<Policy>& policies_of(Pattern pattern);

// What a plan's strategy names, as in "padded/mdrange".
struct PatternAndPolicy {
  Pattern pattern;
  Policy policy;

  // Throws std::invalid_argument.
  static PatternAndPolicy named(const std::string& name);

  std::string name() const;
  bool launches_each_box() const {
    return pattern == Pattern::separate || pattern == Pattern::instances ||
           pattern == Pattern::graph;
  }
};

// What Kokkos chose for a kernel, or the library for a chain. It is empty where nothing was.
struct ChosenShape {
  int team = 0;
  std::vector<int> tile;
};

// Why a comparison leaves `padded` out, or nothing if it is worth timing.
std::string too_much_padding(const std::vector<Box>& boxes, Policy policy);

}  // namespace partita::detail
