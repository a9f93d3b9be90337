// One of a Halo's launches as a phase, cut into a task for each box whose cells it fills.
#pragma once

#include "miniapp/backend/kokkos.hpp"
#include "miniapp/program/append_chunks.hpp"
#include "miniapp/program/phase.hpp"
#include "partita/detail/halo_launch.hpp"

namespace partita {

template <class Fields>
class HaloPhase : public Phase {
 public:
  enum class Tasks { one, for_each_box };

  // The table must outlive the phase.
  HaloPhase(std::string label, const RegionTable& table, const Fields& fields,
            const MessageBytes& messages, Tasks tasks)
      : label_(std::move(label)), table_(table), fields_(fields), messages_(messages) {
    const std::vector<HaloRegion> regions = download(table.regions);
    for (std::size_t n = 0; n < regions.size(); ++n)
      if (n == 0 ||
          (tasks == Tasks::for_each_box && regions[n].to.block != regions[n - 1].to.block))
        first_region_.push_back(n);
    first_region_.push_back(regions.size());
  }

  void require_tasks(int count) const override {
    if (count != tasks())
      throw std::logic_error(label_ + " needs a task for each box that it fills");
  }

  std::unique_ptr<Launcher> prepare(const LaunchChoice& /*choice*/) const override {
    return std::make_unique<RegionLauncher>(*this);
  }

 private:
  class RegionLauncher : public Launcher {
   public:
    explicit RegionLauncher(const HaloPhase& phase) : phase_(phase) {}

    // The halo's own table may mix the boxes, so the tasks have one that lists them in turn.
    void build_table() override { by_box_ = {main_instance().space, phase_.table_.sizes}; }
    bool has_task_of_many_pieces() const override { return true; }

    void launch_task(const Instance& instance, int slot, int parity) const override {
      launch_fused(instance, slot, slot + 1, parity);
    }

    void launch_fused(const Instance& instance, int first_slot, int last_slot,
                      int /*parity*/) const override {
      const bool is_whole = last_slot - first_slot == phase_.tasks();
      emit(instance.space, is_whole ? phase_.table_.chunks.all() : chunks(first_slot, last_slot),
           LaunchFor{phase_.label_});
    }

    void append_task(GraphNode& node, int slot, int /*parity*/) const override {
      with_pieces([&](const auto& pieces) {
        Dispatch::range(Space(), table_of(pieces, slot), AppendChunks{phase_.label_, node});
      });
    }

    int chunk_count(int slot) const override {
      return static_cast<int>(chunks(slot, slot + 1).count);
    }

    void run_chunks([[maybe_unused]] int slot, [[maybe_unused]] int first,
                    [[maybe_unused]] int last, int /*parity*/) const override {
      if constexpr (!on_gpu) {
        with_pieces([&](const auto& pieces) {
          for (int chunk = first; chunk < last; ++chunk) run_lane(table_of(pieces, slot), chunk, 0);
        });
      }
    }

   private:
    ChunkRange chunks(int first_slot, int last_slot) const {
      return by_box_.of_pieces(phase_.first_region_[first_slot], phase_.first_region_[last_slot]);
    }

    template <class Pieces>
    PieceTable<Pieces> table_of(const Pieces& pieces, int slot) const {
      const ChunkRange own = chunks(slot, slot + 1);
      return {pieces, own.chunks, own.count};
    }

    template <class Use>
    void with_pieces(const Use& use) const {
      with_region_pieces(phase_.table_, phase_.fields_, phase_.messages_, use);
    }

    void emit(const Space& space, const ChunkRange& range, const LaunchFor& launch) const {
      emit_region_chunks(space, phase_.table_, range, phase_.fields_, phase_.messages_, launch);
    }

    const HaloPhase& phase_;
    ChunkTable by_box_;
  };

  int tasks() const { return static_cast<int>(first_region_.size()) - 1; }

  std::string label_;
  const RegionTable& table_;
  Fields fields_;
  MessageBytes messages_;
  std::vector<std::size_t> first_region_;  // of each task, and the end
};

}  // namespace partita
