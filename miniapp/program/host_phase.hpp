// A phase of one task that is a call on the host, such as sending messages, and not a kernel.
#pragma once

#include "miniapp/program/phase.hpp"

namespace partita {

class HostPhase : public Phase {
 public:
  // The call may come from any thread, while earlier work is still queued on the instance.
  using Call = PhaseLaunch;

  explicit HostPhase(Call call) : call_(std::move(call)) {}

  std::unique_ptr<Launcher> prepare(const LaunchChoice& /*choice*/) const override {
    return std::make_unique<Caller>(call_);
  }

 private:
  class Caller : public Launcher {
   public:
    explicit Caller(const Call& call) : call_(call) {}

    void build_table() override {}
    int chunk_count(int /*slot*/) const override { return 1; }

    void launch_fused(const Instance& instance, int /*first_slot*/, int /*last_slot*/,
                      int parity) const override {
      call_(instance, parity);
    }
    void launch_task(const Instance& instance, int /*slot*/, int parity) const override {
      call_(instance, parity);
    }
    void run_chunks(int /*slot*/, int /*first*/, int /*last*/, int parity) const override {
      call_(main_instance(), parity);
    }
    void append_task(GraphNode& /*node*/, int /*slot*/, int /*parity*/) const override {
      throw std::logic_error("a host task cannot be a node of a graph");
    }

   private:
    const Call& call_;
  };

  Call call_;
};

}  // namespace partita
