// What the tasks of a kernel, a chain, a reduction and an exchange have in common. See
// docs/tasks.md.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "partita/backend/graph_node.hpp"
#include "partita/launch/policy.hpp"

namespace partita {

// Work that is cut into a task for each box. Each call throws std::out_of_range for a box or a part
// that does not exist.
class Tasks {
 public:
  using execution_space = Kokkos::DefaultExecutionSpace;
  using Node = Kokkos::Experimental::GraphNodeRef<execution_space>;
  using Shape = detail::ChosenShape;  // its `team`, and the sides of its `tile`

  virtual ~Tasks() = default;

  int size() const { return size_; }
  virtual Shape shape() const { return {}; }

  // Launches box b's task, or those of boxes [first, end) together. Neither waits.
  void launch(const execution_space& exec, int b) const {
    require_range("boxes", b, b + 1, size_);
    launch_one(exec, b);
  }
  void launch(const execution_space& exec, int first, int end) const {
    require_range("boxes", first, end, size_);
    launch_range(exec, first, end);
  }

  // Adds box b's task to a Kokkos graph, after `node`. This object must outlive the graph.
  Node then(const Node& node, int b) const {
    require_range("boxes", b, b + 1, size_);
    detail::GraphNode last{node};
    append(last, b);
    return last.ref;
  }

  // With a host backend, box b's task is also so many parts, which any threads may run at once.
  int parts(int b) const {
    require_range("boxes", b, b + 1, size_);
    return count_parts(b);
  }

  // Runs parts [first, end) of box b on the calling thread. Throws std::logic_error on a GPU.
  void run(int b, int first, int end) const {
    if (detail::on_gpu) throw std::logic_error("partita: a GPU's tasks must be launched");
    require_range("parts", first, end, parts(b));
    if (first < end) run_parts(b, first, end);
  }

 protected:
  explicit Tasks(int size) : size_(size) {}
  Tasks(const Tasks&) = default;
  Tasks& operator=(const Tasks&) = default;

 private:
  static void require_range(const char* what, int first, int end, int count) {
    if (first < 0 || end < first || end > count)
      throw std::out_of_range("partita: a task has " + std::string(what) + " from " +
                              std::to_string(first) + " up to " + std::to_string(end) +
                              ", but there are " + std::to_string(count));
  }

  virtual void launch_one(const execution_space& exec, int b) const {
    launch_range(exec, b, b + 1);
  }
  virtual void launch_range(const execution_space& exec, int first, int end) const = 0;
  virtual void append(detail::GraphNode& node, int b) const = 0;
  virtual int count_parts(int b) const = 0;
  virtual void run_parts(int b, int first, int end) const = 0;

  int size_;
};

}  // namespace partita
