// The task graph of a step whose kernels work box by box on fields, with exchanges and reductions.
// Fields and reduced values are known by their numbers.
#pragma once

#include <functional>

#include "partitions/exchange/plan.hpp"
#include "partitions/layout.hpp"
#include "partitions/task_graph.hpp"

namespace partita {

// What a kernel touches. Each call takes anything that has a number.
struct Accesses {
  std::vector<int> reads;
  std::vector<int> writes;
  std::vector<int> reduced_values;   // that are read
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
    reduced_values.push_back(value.number);
    return *this;
  }
};

template <class... Fields>
Accesses reading(const Fields&... fields) {
  return {{fields.number...}, {}, {}};
}

class StepGraphBuilder {
 public:
  StepGraphBuilder(const Layout& layout, double cost_of_ghost_value)
      : layout_(layout), cost_of_ghost_value_(cost_of_ghost_value) {}

  // The two fields trade places after every step.
  void alternate(int field, int other);

  // One phase, with a task for each box. Its cost is that of `ranges[box]`. With a `result`, it
  // also writes its box's slot of that.
  void add_kernel(const std::string& name, const std::vector<Box>& ranges, const Accesses& uses,
                  std::optional<int> result = {});

  // Likewise for the cells of these boxes. A gather finds its neighbours in `fill`.
  void add_kernel_on(const std::string& name, const std::vector<int>& boxes, const Accesses& uses,
                     const detail::ExchangePlan* fill);

  // Two phases: for each box, and to join. With several ranks, a third joins theirs.
  void add_reduction(const std::string& name, const std::vector<Box>& ranges, const Accesses& uses,
                     int result);

  // One phase. With several ranks, five: pack, post and the local cells, and then wait and unpack.
  void begin_exchange(const detail::ExchangePlan& plan, const detail::ExchangeStage& local,
                      int field, int components);
  void end_exchange(const detail::ExchangePlan& plan, int field, int components);
  void add_average_down(const detail::ExchangePlan& plan, int field, int components);

  // One phase, with one task.
  void add_fluxes(const std::string& name, const Accesses& uses);

  // The register's exchange, and then one phase with one task.
  void add_reflux(const detail::ExchangePlan& plan, int fluxes, int field, int components);

  TaskGraph build() && { return std::move(builder_).build(); }

 private:
  // data_of(view) is what a View of the exchange stands for.
  using DataOf = std::function<std::vector<Datum>(int view)>;

  struct Round {
    std::string name;
    const detail::ExchangePlan& plan;
    DataOf read;
    DataOf written;
    int components;
  };

  static Round fill_round(const detail::ExchangePlan& plan, int field, int components);
  void begin_round(const Round& round, const detail::ExchangeStage& local);
  void end_round(const Round& round);
  void add_message_call();
  void add_stage(const Round& round, const detail::ExchangeStage& stage);
  void add_task(int box, double cost, const Accesses& uses, std::vector<Datum> reads,
                std::vector<Datum> writes);
  std::vector<Datum> in_all_boxes(const std::vector<int>& fields) const;

  const Layout& layout_;
  double cost_of_ghost_value_;
  TaskGraphBuilder builder_;
};

}  // namespace partita
