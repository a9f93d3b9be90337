#include "miniapp/workloads/step/description.hpp"

#include <set>

namespace partita::step {
namespace {

bool lacks_faces(Indices over, int dimensions) {
  return (over == Indices::y_faces && dimensions < 2) ||
         (over == Indices::z_faces && dimensions < 3);
}

bool contains(const std::vector<int>& list, int item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

}  // namespace

Description Description::in_dimensions(int dimensions) const {
  Description fewer = *this;
  fewer.operations.clear();
  for (Operation operation : operations) {
    if (lacks_faces(operation.over, dimensions)) continue;
    const auto is_absent = [&](const Read& read) {
      return lacks_faces(read.written_over, dimensions) ||
             std::any_of(read.offset.begin() + dimensions, read.offset.end(),
                         [](int offset) { return offset != 0; });
    };
    operation.reads.erase(std::remove_if(operation.reads.begin(), operation.reads.end(), is_absent),
                          operation.reads.end());
    fewer.operations.push_back(std::move(operation));
  }
  return fewer;
}

double Description::indices(const Layout& layout, Indices over) const {
  double count = 0;
  for (const Partition& partition : layout.partitions())
    count += range_of(over, partition.box, halo.rules.widest(), layout.dimensions()).volume();
  return count;
}

std::vector<double> Description::weights(const Operation& kernel) const {
  std::vector<double> found(kernel.reads.size() + kernel.values_read.size());
  double sum = 0;
  for (std::size_t n = 0; n < found.size(); ++n) {
    found[n] = static_cast<double>(found.size() + n);
    sum += found[n] * (n < kernel.reads.size() ? fields[kernel.reads[n].field].count : 1);
  }
  for (double& weight : found) weight /= sum;
  return found;
}

int Description::passes(const Operation& kernel) const {
  int left = kernel.flops;
  for (const Read& read : kernel.reads) left -= fields[read.field].count + 1;
  for (const int field : kernel.writes) left -= fields[field].count;
  return std::max(left, 0) / (2 * chains);
}

int Description::components_moved(const Operation& kernel) const {
  std::set<int> read;
  for (const Read& one : kernel.reads) read.insert(one.field);
  int count = 0;
  for (const int field : read) count += fields[field].count;
  for (const int field : kernel.writes) count += fields[field].count;
  return count;
}

bool Description::is_scratch(int field) const {
  for (const Operation& operation : operations) {
    if (contains(operation.exchanged, field) ||
        std::any_of(operation.reads.begin(), operation.reads.end(),
                    [&](const Read& read) { return read.field == field; }))
      return false;
    if (contains(operation.writes, field)) return true;
  }
  return false;
}

}  // namespace partita::step
