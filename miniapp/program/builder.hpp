// Makes every workload's Program. Each phase comes with what it reads and writes, and the task
// graph follows from that. A Step is a builder that knows a mesh, and so has exchanges and
// reductions too.
#pragma once

#include <map>

#include "miniapp/program/phase.hpp"
#include "partitions/layout.hpp"

namespace partita {

// For a field, or anything else that a phase reads or writes.
int new_number();

// What a kernel touches. A task touches a field in its own box, and a value is the same for all
// boxes. Each call takes anything that has a `number`.
struct Accesses {
  std::vector<int> reads = {};
  std::vector<int> writes = {};
  std::vector<int> values_read = {};
  std::vector<int> values_written = {};
  std::optional<int> gathered = {};  // a field that is read in the neighbouring boxes too

  template <class Field>
  Accesses& writing(const Field& field) {
    writes.push_back(field.number);
    return *this;
  }

  template <class Field>
  Accesses& gathering(const Field& field) {
    gathered = field.number;
    return *this;
  }

  template <class Value>
  Accesses& with_value(const Value& value) {
    values_read.push_back(value.number);
    return *this;
  }

  template <class Value>
  Accesses& setting(const Value& value) {
    values_written.push_back(value.number);
    return *this;
  }
};

template <class... Fields>
Accesses reading(const Fields&... fields) {
  return {{fields.number...}};
}

// Stands in Accesses for data that is kept in some other way than as a field.
struct OtherData {
  int number = new_number();
};

struct BoxTask {
  int box;
  double cost;
  std::vector<int> gathered_from = {};
};

std::vector<int> all_boxes(int count);
std::vector<BoxTask> task_for_each_box(const Layout& layout);  // which costs its cells

class ProgramBuilder {
 public:
  explicit ProgramBuilder(int boxes, KernelKind kernel = KernelKind::tuned);

  // The phase has these tasks, in this order. It is null where a step is only outlined.
  void add_kernel(const std::string& name, const std::vector<BoxTask>& tasks, const Accesses& uses,
                  std::shared_ptr<Phase> phase);

  // A phase of one task, which touches its fields in all boxes.
  void add_common(const std::string& name, double cost, const Accesses& uses,
                  std::shared_ptr<Phase> phase);

  Program finish() &&;

 protected:
  // The two fields trade places after every step.
  void alternate(int field, int other);

  // For a phase whose tasks the caller adds to the graph that this returns.
  TaskGraphBuilder& begin_phase(const std::string& name, std::shared_ptr<Phase> phase);

  // A box's ghost cells are apart from its own, so that neighbours can fill each other's at once.
  Datum cells_of(int field, int box);
  Datum ghosts_of(int field, int box) { return {cells_of(field, box).field + 1, box}; }
  Datum value_of(int value) { return cells_of(value, no_partition); }
  std::vector<Datum> data_of(const std::vector<int>& fields, const std::vector<int>& boxes,
                             const std::vector<int>& values = {});

 private:
  std::vector<int> all_boxes_;
  std::map<int, int> places_;  // in the graph, which counts its fields from 0
  TaskGraphBuilder graph_;
  Program program_;
};

}  // namespace partita
