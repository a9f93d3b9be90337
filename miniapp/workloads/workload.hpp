// What a workload gives the rest of Partita: its step as a Program, and a way to check the result.
#pragma once

#include <functional>
#include <optional>

#include "miniapp/program/phase.hpp"
#include "partitions/layout.hpp"

namespace partita {

struct Check {
  Scalar answer;
  std::string fault;  // empty if the result is right
  std::optional<double> largest_error;
};

// Values are near 1, and orders of summation differ by a few units in the last place.
constexpr double cell_tolerance = 1e-11;

// The first of the cells that differ from their expected values, in one component.
struct WrongCell {
  std::int64_t i, j, k;
  double found, expected;
};

std::string fault_of(const WrongCell& first, int component, double wrong_cells);

// Another way to do a step, or something like it, timed beside the strategies.
struct Reference {
  std::string name;
  std::function<void()> step;
  bool does_the_step = true;   // and is therefore checked
  double yardstick_bytes = 0;  // what it moves, if its bandwidth may set the limit
  std::int64_t launches = 1;
  double yardstick_flops = 0;  // likewise, for arithmetic
  bool touches_data = true;    // the workload's
};

inline Reference without_data(std::string name, std::function<void()> step) {
  return {std::move(name), std::move(step), false, 0, 1, 0, false};
}

// The least that the phases of one name must do in a step.
struct PhaseDemand {
  std::string name;
  double bytes = 0;
  double flops = 0;
  double launches = 0;  // with one for each box, on the rank that has the most
};

struct Traits {
  int checked_steps = 1;
  int most_steps = 4096;  // in one sample
  double bytes = 0;       // that a step must move, if memory is what bounds it
  double items = 0;       // that a step works through
  std::string unit = "cells";
  bool time_each_phase = false;
  std::vector<std::string> checks;  // how results are checked, in words
  std::vector<std::string> notes;
  std::vector<std::uint64_t> partition_counts;
  bool lists_phases = false;  // in a table of their own, since there are many
  std::vector<PhaseDemand> demands;
  int steps_between_reseeding = 0;  // at most; 0 to have it before every sample
};

class Workload {
 public:
  virtual ~Workload() = default;

  // The same step on the same data, with either kind of kernel.
  const Program& program(KernelKind kernel) const {
    return kernel == KernelKind::lambda ? lambda_program_ : program_;
  }

  // Why there is no lambda program; empty if there is one.
  const std::string& lambda_obstacle() const { return lambda_obstacle_; }

  const Traits& traits() const { return traits_; }

  // Sets the inputs and spoils the outputs. check() follows `checked_steps` steps later.
  virtual void poison() = 0;
  virtual Check check() = 0;

  // Called before a sample, untimed, as often as the traits ask.
  virtual void reseed() {}

  virtual std::vector<Reference> references() { return {}; }

  // Writes what the options ask for besides the report.
  virtual void write_outputs() {}

 protected:
  Program program_;
  Program lambda_program_;
  std::string lambda_obstacle_ = "this workload has only a tuned kernel";
  Traits traits_;
};

// Bytes, estimated before anything is allocated.
struct Footprint {
  double data = 0;      // fields, in the device's memory
  double checking = 0;  // the verification copy, in the device's memory
  double host_checking = 0;
  double tables = 0;  // for each policy, in the device's memory
};

// A workload with its options read, ready for any layout.
struct WorkloadRecipe {
  std::function<Footprint(const Layout&)> footprint;
  std::function<std::unique_ptr<Workload>(const Layout&)> create;  // may throw Unsupported

  // The step's graphs without its phases, from the geometry alone; empty if tasks are independent.
  std::function<Program(const Layout&)> outline = {};

  bool verdict_for_each_level = false;

  std::vector<KernelKind> kernels{KernelKind::tuned};  // that are compared
  std::vector<std::string> outputs = {};               // the files that write_outputs() writes
  int ghosts = 0;
  std::optional<KernelKind> chain = {};  // the kernel that is one, and so has one policy

  // Whether that kernel can run under the usual patterns.
  bool is_plain_lambda(KernelKind kernel) const {
    return kernel == KernelKind::lambda && chain != kernel;
  }

  bool runs(KernelKind kernel) const {
    return std::count(kernels.begin(), kernels.end(), kernel) > 0;
  }
};

}  // namespace partita
