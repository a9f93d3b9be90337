// A user's step as the operations that one step runs, in order. docs/step.md gives the formula.
#pragma once

#include "miniapp/fields/halo_options.hpp"
#include "miniapp/workloads/step/indices.hpp"

namespace partita::step {

constexpr int checked_steps = 2;

// The arithmetic runs in this many independent chains, and each pass adds this to all of them.
constexpr int chains = 8;
constexpr double pass_increment = 1.0 / 65536;

// All fields lie in one View for each box, as consecutive components.
struct FieldDescription {
  std::string name;
  int first;
  int count;
};

// All of a field's components at one offset from the kernel's index.
struct Read {
  int field;
  std::array<int, 3> offset;
  Indices written_over = Indices::cells;
};

enum class Reduction { min, max, sum };

// What a reduction leaves, for later kernels to read.
struct ValueDescription {
  std::string name;
  Reduction reduction;
  Indices over = Indices::cells;
};

struct Operation {
  std::string name;

  // An exchange has these, and nothing below them.
  std::vector<int> exchanged;
  bool corners = false;

  Indices over = Indices::cells;
  std::vector<Read> reads;
  std::vector<int> values_read;
  std::vector<int> writes;
  std::optional<int> value_reduced;
  int flops = 0;

  bool is_exchange() const { return !exchanged.empty(); }
};

struct Description {
  std::vector<FieldDescription> fields;
  std::vector<ValueDescription> values;
  std::vector<Operation> operations;  // with the stages written out
  HaloOptions halo;
  bool single_precision = false;

  int components() const { return fields.back().first + fields.back().count; }

  // Without what only the other axes have: neighbours along them, and their faces.
  Description in_dimensions(int dimensions) const;

  // That a kernel visits in all boxes.
  double indices(const Layout& layout, Indices over) const;

  // Of each read, and then of each reduced value. All the values' weights add up to 1.
  std::vector<double> weights(const Operation& kernel) const;

  // Over all chains. They make up the flops that the reads and the writes leave.
  int passes(const Operation& kernel) const;

  // The components that a kernel reads, at however many offsets, and those that it writes.
  int components_moved(const Operation& kernel) const;

  // Whether a step overwrites the field before anything reads it.
  bool is_scratch(int field) const;
};

}  // namespace partita::step
