// Makes a description's fields on a mesh, and records its operations as a step.
#pragma once

#include "miniapp/program/step.hpp"
#include "miniapp/workloads/step/kernel.hpp"

namespace partita::step {

template <class T>
class Recorder {
 public:
  Recorder(Mesh& mesh, const Description& description)
      : mesh_(mesh),
        description_(description),
        all_fields_(mesh.add_field<T>("step fields", description.components())) {
    for (const FieldDescription& field : description.fields)
      fields_.push_back({{all_fields_.pack, field.first, field.count},
                         {},
                         all_fields_.storage,
                         all_fields_.values});
    for (const ValueDescription& value : description.values) {
      values_.push_back(mesh.add_reduced_value(value.name));
      if (value.reduction == Reduction::sum)
        scales_.push_back(1 / description.indices(mesh.layout().whole(), value.over));
      else
        scales_.push_back(value.reduction == Reduction::min ? -1 : 1);
    }
  }

  const Field<T>& all_fields() const { return all_fields_; }
  const Field<T>& field(int number) const { return fields_[number]; }
  const std::vector<ReducedValue>& values() const { return values_; }

  // What a kernel reads is the stored value times this.
  double scale_of(int value) const { return scales_[value]; }

  // The recorder must outlive the program.
  Program record() {
    Step step(mesh_, KernelKind::lambda);
    for (const Operation& operation : description_.operations) {
      for (const int field : operation.exchanged) step.fill(fields_[field], operation.corners);
      if (!operation.is_exchange()) add_kernel(step, operation);
    }
    return std::move(step).finish();
  }

 private:
  // Every kernel captures the one pack that holds all fields, so the description tells what it
  // uses.
  void add_kernel(Step& step, const Operation& operation) {
    Accesses uses;
    for (const Read& read : operation.reads)
      if (uses.reads.empty() || uses.reads.back() != fields_[read.field].number)
        uses.reads.push_back(fields_[read.field].number);
    for (const int field : operation.writes) uses.writing(fields_[field]);
    for (const int value : operation.values_read) uses.with_value(values_[value]);

    const Over over = over_of(operation.over, mesh_.rules().widest());
    const Kernel<T> kernel =
        mesh_.is_outline() ? Kernel<T>{} : kernel_of(operation, step.ranges(over));
    if (!operation.value_reduced) return step.parallel_for(operation.name, over, uses, kernel);
    const int value = *operation.value_reduced;
    if (description_.values[value].reduction == Reduction::sum)
      step.parallel_reduce<Kokkos::Sum>(operation.name, over, uses,
                                        Reducing<T, Reduction::sum>{kernel, 1}, values_[value]);
    else
      step.parallel_reduce<Kokkos::Max>(operation.name, over, uses,
                                        Reducing<T, Reduction::max>{kernel, scale_of(value)},
                                        values_[value]);
  }

  Kernel<T> kernel_of(const Operation& operation, const std::vector<Box>& ranges) {
    const std::vector<double> weights = description_.weights(operation);
    auto weight = weights.begin();
    std::vector<Access<T>> reads;
    std::vector<ValueRead> values;
    std::vector<Access<T>> writes;
    for (const Read& read : operation.reads) {
      const auto [i, j, k] = read.offset;
      const Field<T>& field = fields_[read.field];
      const auto factor = static_cast<T>(*weight++);
      for (int c = 0; c < field.count; c += longest_read)
        reads.push_back(
            {field.first + c, std::min(longest_read, field.count - c), {i, j, k}, factor});
    }
    for (const int value : operation.values_read)
      values.push_back({values_[value].value.data(), *weight++ * scale_of(value)});
    for (const int field : operation.writes)
      writes.push_back(
          {fields_[field].first, fields_[field].count, {}, T(1) / (16 * fields_[field].count)});
    std::vector<IndicesAlongI> rows;
    for (const Box& range : ranges)
      rows.push_back({static_cast<int>(range.lo[0]), static_cast<int>(range.hi[0]) + 1});
    return {all_fields_.pack, kept(reads),      kept(values),
            kept(writes),     kept(rows).items, description_.passes(operation)};
  }

  template <class Item>
  List<Item> kept(const std::vector<Item>& items) {
    return {tables_.add("step table", items), static_cast<int>(items.size())};
  }

  Mesh& mesh_;
  const Description& description_;
  Field<T> all_fields_;
  std::vector<Field<T>> fields_;
  std::vector<ReducedValue> values_;
  std::vector<double> scales_;
  DeviceTables tables_;
};

}  // namespace partita::step
