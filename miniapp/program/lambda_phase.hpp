// A phase whose kernel is an ordinary lambda over cells, with a task for each box.
#pragma once

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/program/phase.hpp"
#include "partita/parallel_for.hpp"

namespace partita {

// The library's launches for one kernel, behind an interface that hides the kernel's type.
class AnyKernel {
 public:
  virtual ~AnyKernel() = default;

  virtual void launch(const std::string& label, const Plan& plan) const = 0;
  virtual ChosenShape shape(const Plan& plan) const = 0;

  // The parts that the library's own strategies are made of, for a step with dependencies.
  virtual void launch_box(const LaunchFor& launch, const Space& space, Policy policy, int b,
                          const IntBox& box) const = 0;
  virtual void append_box(const AppendNode& append, Policy policy, int b,
                          const IntBox& box) const = 0;
  virtual void launch_boxes(const LaunchFor& launch, const Space& space, const PlanTables& plan,
                            int first, int last) const = 0;
  virtual void run_chunk(const CellTiling* tilings, const Chunk& chunk) const = 0;
  virtual ChosenShape shape(Policy policy, const std::vector<IntBox>& boxes) const = 0;
};

template <class Kernel>
class KernelOfType : public AnyKernel {
 public:
  explicit KernelOfType(const Kernel& kernel) : kernel_(kernel) {}

  void launch(const std::string& label, const Plan& plan) const override {
    partita::parallel_for(label, plan, kernel_);
  }
  ChosenShape shape(const Plan& plan) const override {
    return chosen_shape(tables_of(plan), kernel_);
  }
  void launch_box(const LaunchFor& launch, const Space& space, Policy policy, int b,
                  const IntBox& box) const override {
    emit_box(space, policy, b, box, kernel_, launch);
  }
  void append_box(const AppendNode& append, Policy policy, int b,
                  const IntBox& box) const override {
    emit_box(Space(), policy, b, box, kernel_, append);
  }
  void launch_boxes(const LaunchFor& launch, const Space& space, const PlanTables& plan, int first,
                    int last) const override {
    if (plan.uses_chunks())
      emit_chunks(space, plan, plan.chunks.of_pieces(first, last), kernel_, launch);
    else if (plan.cells > 0)
      emit_pattern(space, plan, first, last, kernel_, launch, launch);
  }
  void run_chunk([[maybe_unused]] const CellTiling* tilings,
                 [[maybe_unused]] const Chunk& chunk) const override {
    if constexpr (!on_gpu)
      tilings[chunk.piece].visit(chunk.index,
                                 CellBody<Kernel>{kernel_, static_cast<int>(chunk.piece)});
  }
  ChosenShape shape(Policy policy, const std::vector<IntBox>& boxes) const override {
    return chosen_for_boxes(main_instance().space, policy, boxes, kernel_);
  }

 private:
  Kernel kernel_;
};

class LambdaPhase : public Phase {
 public:
  // A task's slot is its box's position in `boxes`.
  LambdaPhase(const std::string& name, std::vector<Box> boxes)
      : label_("partita::" + name), boxes_(std::move(boxes)) {}

  // For double buffering, call it twice: for even steps, and then for odd ones.
  template <class Kernel>
  void add_kernel(const Kernel& kernel) {
    add_any(std::make_unique<KernelOfType<Kernel>>(kernel));
  }
  void add_any(std::unique_ptr<AnyKernel> kernel) { kernels_.push_back(std::move(kernel)); }

  KernelKind kernel() const override { return KernelKind::lambda; }
  void require_tasks(int count) const override;
  std::string obstacle(const LaunchChoice& choice) const override;
  std::unique_ptr<Launcher> prepare(const LaunchChoice& choice) const override;

 private:
  class LambdaLauncher;

  std::string label_;
  std::vector<Box> boxes_;
  std::vector<std::unique_ptr<AnyKernel>> kernels_;
};

// Appends a phase with no kernel yet to the program, and returns it.
LambdaPhase& add_lambda_phase(Program& program, const std::string& name, std::vector<Box> boxes);

}  // namespace partita
