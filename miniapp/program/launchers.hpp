// A program's phases, prepared for one policy and shape: all that a strategy launches through.
#pragma once

#include <optional>

#include "miniapp/program/phase.hpp"
#include "miniapp/program/trace.hpp"

namespace partita {

enum class Tables {
  where_needed,  // only for tasks of several pieces
  all,
};

class Launchers {
 public:
  // Throws Unsupported, or std::logic_error if the phases do not match the graph.
  Launchers(const Program& program, const LaunchChoice& choice);

  // Builds the tables that are missing. Returns what all the wanted ones took, whenever they were
  // built, since each strategy that shares them would have to build them alone.
  double build_tables(Tables wanted);
  void rebuild_tables(Tables wanted);

  Policy policy() const { return policy_; }
  UsedShape shape(Tables tables) const;  // once those tables are built

  // `row` names the instance or thread in a trace.
  void launch(const Instance& instance, int row, const Task& task, int step) const {
    traced(instance, {row, task},
           [&] { phases_[task.phase]->launch_task(instance, task.slot, step % 2); });
  }

  // One launch for `count` consecutive tasks of a phase.
  void launch_fused(const Task& first, int count, int step) const {
    traced(main_instance(), {0, first, count}, [&] {
      phases_[first.phase]->launch_fused(main_instance(), first.slot, first.slot + count, step % 2);
    });
  }

  // For each phase; see Launcher::fuse_in_space(). Throws Unsupported if all would be empty.
  std::vector<PhaseLaunch> fuse_in_space() const;

  void append(GraphNode& node, const Task& task, int step) const {
    phases_[task.phase]->append_task(node, task.slot, step % 2);
  }

  int chunk_count(const Task& task) const { return phases_[task.phase]->chunk_count(task.slot); }

  void run_chunks(int row, const Task& task, int first, int last, int step) const {
    traced(main_instance(), {row, task},
           [&] { phases_[task.phase]->run_chunks(task.slot, first, last, step % 2); });
  }

  void trace_into(Trace* trace) { trace_ = trace; }

  template <class Launch>
  void traced(const Instance& instance, const TraceSpan& span, const Launch& launch) const {
    if (trace_ == nullptr)
      launch();
    else
      trace_->record(instance, span, launch);
  }

 private:
  const Program& program_;
  Policy policy_;
  std::vector<std::unique_ptr<Launcher>> phases_;
  std::vector<std::optional<double>> table_seconds_;
  Trace* trace_ = nullptr;
};

}  // namespace partita
