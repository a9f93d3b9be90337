#pragma once

#include "miniapp/program/phase.hpp"
#include "miniapp/settings/setting.hpp"

namespace partita {

// Every combination of the values that a workload's `shape` lists.
struct ShapeSweep {
  std::vector<LaunchShape> shapes{{}};
  Names swept;  // the keys that have more than one value

  // Those that differ for this strategy, kernel and policy, each without what does not apply. A
  // lambda is launched as the library would launch it, so only `instances` applies to it.
  std::vector<LaunchShape> distinct(bool has_instances, KernelKind kernel, Policy policy) const;

  // What tells a shape from the others, such as team=128,cells=2; empty if there is nothing.
  std::string name_of(const LaunchShape& shape) const;
};

ShapeSweep read_shapes(Options& workload);

// The inverse, for one shape.
Node node_of(const LaunchShape& shape);

}  // namespace partita
