// Other ways to fuse the triad, as compared by RAJAPerf's PARTED kernels. They are timed as
// references beside Partita's own way, a table of chunks.
#pragma once

#include <functional>

#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/settings/setting.hpp"

namespace partita {

struct FusionVariant {
  std::string lookup;       // search | grid
  std::string descriptors;  // aos | soa
  std::string dispatch;     // direct | pointer | virtual

  std::string name() const { return "fusion/" + lookup + "-" + descriptors + "-" + dispatch; }
};

// Reads the triad's `fusion` option. Each key may be a list, and all combinations are run.
std::vector<FusionVariant> read_fusion_study(Options& triad);

// Builds the descriptors on the device, and returns what launches one step.
std::function<void()> fused_triad(const FusionVariant& variant, const std::vector<TriadPart>& parts,
                                  double scale);

}  // namespace partita
