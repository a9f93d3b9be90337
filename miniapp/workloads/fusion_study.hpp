// Other ways to fuse the triad, as compared by RAJAPerf's PARTED kernels. They are timed as
// references beside Partita's own way, a table of chunks.
#pragma once

#include <array>
#include <functional>
#include <string>

#include "miniapp/backend/yardsticks.hpp"

namespace partita {

struct FusionVariant {
  enum class Lookup { search, grid };
  enum class Descriptors { array_of_structs, struct_of_arrays };
  enum class Call { direct, pointer, virtual_function };

  static constexpr std::array lookup_names{"search", "grid"};
  static constexpr std::array descriptor_names{"aos", "soa"};
  static constexpr std::array call_names{"direct", "pointer", "virtual"};

  Lookup lookup;
  Descriptors descriptors;
  Call call;

  std::string name() const {
    return std::string("fusion/") + lookup_names[static_cast<int>(lookup)] + "-" +
           descriptor_names[static_cast<int>(descriptors)] + "-" +
           call_names[static_cast<int>(call)];
  }
};

// Builds the descriptors on the device, and returns what launches one step.
std::function<void()> fused_triad(const FusionVariant& variant, const std::vector<TriadPart>& parts,
                                  double scale);

}  // namespace partita
