// Times one workload's step for each block size and pack size.
#pragma once

#include "miniapp/advise/blocks.hpp"
#include "miniapp/measure/budget.hpp"
#include "miniapp/measure/memory.hpp"
#include "partita/benchmarking.hpp"

namespace partita {

constexpr int all_boxes_in_a_pack = std::numeric_limits<int>::max();
constexpr const char* library_strategy = "fused";

struct SweepRequest {
  std::string input;
  Names overrides;
  std::vector<int> blocks;  // each is chosen automatically if it is empty
  std::vector<int> packs;
  std::string strategy;
};

struct SweepPoint {
  const BlockSize* size;
  int pack;
  Policy policy;
  std::vector<double> samples;
  bool is_chain = false;

  Interval seconds() const { return median_interval(samples); }
};

struct Series {
  std::string strategy;
  std::vector<SweepPoint> points = {};

  // A launch for each box has packs of one, and with a loop over whole boxes each core has its own.
  std::optional<int> only_pack() const {
    if (strategy == name_of(Pattern::separate)) return 1;
    if (strategy == name_of(Pattern::box_loop)) return all_boxes_in_a_pack;
    return std::nullopt;
  }
};

struct Sweep {
  Case present;  // with only the workload that is timed
  int ghosts = 0;
  int present_pack = all_boxes_in_a_pack;
  std::vector<BlockSize> sizes;
  std::vector<int> packs;
  std::vector<Series> series;  // the code's own pattern and then the library, or the library alone

  // The same sweep on one of so many ranks. It is empty if this one has ranks already.
  std::function<Sweep(int ranks)> on_a_share;

  Names notes;
  Names wrong;
  Names failures;
  int interrupted_by = 0;

  const WorkloadChoice& workload() const { return present.workloads.front(); }
  int present_pack_of(const Series& one) const { return one.only_pack().value_or(present_pack); }
};

inline std::string pack_text(int pack) {
  return pack == all_boxes_in_a_pack ? "all" : std::to_string(pack);
}

// Allocates no field. Throws InputError.
Sweep plan_sweep(const SweepRequest& request, const Catalogue& catalogue);

void run_sweep(Sweep& sweep, const Memory& available, const Budget& budget,
               const Progress& progress);

}  // namespace partita
