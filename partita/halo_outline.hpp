// What a halo's exchanges read and write, for a graph of tasks. It needs no running Kokkos. See
// docs/tasks.md.
#pragma once

#include "partita/distribution.hpp"
#include "partita/halo_spec.hpp"
#include "partitions/layout.hpp"

namespace partita {

// The tasks of one exchange that have anything to do, stage by stage.
struct ExchangeOutline {
  struct Task {
    int number;                // the box that it fills; 0 if it packs, or exchanges fluxes
    std::vector<int> sources;  // the boxes of this rank whose cells it reads
    bool reads_messages;
    double cells;  // that it reads
  };

  std::vector<Task> pack;
  std::vector<Task> local;
  std::vector<Task> unpack;
};

// The outlines of what HaloTasks and FluxTasks give, before any halo or field exists.
class HaloOutline {
 public:
  // Ghost cells that are plain copies of cells of this rank. Index n of the box's View is index
  // n + shift of the source's.
  struct Copy {
    Box cells;
    int source;
    Point shift;
  };

  // Throws std::invalid_argument as Halo's constructor does, but sends nothing to other ranks.
  HaloOutline(const Layout& layout, const HaloSpec& spec, const Distribution& distribution = {});

  ExchangeOutline fill() const;
  ExchangeOutline beside_gather() const;
  std::vector<Copy> copies(int b) const;

  // These throw as Halo::average_down and FluxRegister's constructor do.
  std::vector<ExchangeOutline> average_down() const;
  ExchangeOutline fluxes() const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

namespace detail {
struct ExchangePlan;
struct ExchangeStage;
ExchangeOutline outline_of(const ExchangePlan& plan, const ExchangeStage& local);
}  // namespace detail

}  // namespace partita
