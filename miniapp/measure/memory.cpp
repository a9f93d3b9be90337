#include "miniapp/measure/memory.hpp"

#include <fmt/format.h>

#include <cmath>

#include "miniapp/backend/machine.hpp"
#include "miniapp/backend/ranks.hpp"
#include "miniapp/support/units.hpp"

namespace partita {
namespace {

// Ends a message on lack of memory. It suggests a share that needs at most a quarter of what is
// available, since a share also holds mirrors, and later workloads may need more.
std::string advice(const Layout& layout, double excess) {
  if (ranks::count() > 1) return " to each rank";
  const double present = layout.share() != nullptr ? layout.share()->ranks : 1;
  const double ranks = present * std::exp2(std::ceil(std::log2(4 * excess)));
  if (!(ranks <= layout.whole().size())) return "";
  return fmt::format("; run one rank's share of it, as with --set layout.share.ranks={:.0f}",
                     ranks);
}

// A lambda's packs and plans: an entry for each box in each, and under team-per-row for each row.
double plan_bytes(const Layout& layout) {
  double bytes = 1000.0 * layout.size();
  for (const Partition& partition : layout.partitions())
    bytes += sizeof(int) * partition.box.volume() / static_cast<double>(partition.box.extent(0));
  return bytes;
}

}  // namespace

Memory memory_needed(const Case& the_case, const WorkloadChoice& workload) {
  // Graph nodes, schedules and the like, for each strategy and policy.
  constexpr double strategy_bytes_per_partition = 400;
  const Footprint footprint = workload.recipe.footprint(the_case.layout);
  double policies = 0;  // counting each kernel, and each of their shapes
  for (const KernelKind kernel : workload.recipe.kernels)
    for (const Policy policy : the_case.policies)
      policies += static_cast<double>(workload.sweep.distinct(false, kernel, policy).size());
  const double plans = workload.recipe.runs(KernelKind::lambda) ? plan_bytes(the_case.layout) : 0;
  const double device = footprint.data + footprint.checking + footprint.tables * policies + plans;
  const double host = footprint.host_checking + footprint.tables + plans +
                      strategy_bytes_per_partition * the_case.layout.size() * policies *
                          static_cast<double>(the_case.strategies.size());
  return build().gpu ? Memory{host, device} : Memory{host + device, 0};
}

Shortfall shortfall_of(const Memory& needed, const Memory& available) {
  if (needed.gpu > available.gpu) return {"GPU", needed.gpu, available.gpu};
  return {"host", needed.host + (available.gpu_in_host ? needed.gpu : 0), available.host};
}

std::string memory_shortfall(const Case& the_case, const WorkloadChoice& workload,
                             const Memory& available) {
  const Shortfall worst = shortfall_of(memory_needed(the_case, workload), available);
  if (worst.needed <= worst.available) return "";
  return fmt::format("{} needs about {} of {} memory, but {} is available{}", workload.label,
                     as_bytes(worst.needed), worst.memory, as_bytes(worst.available),
                     advice(the_case.layout, worst.needed / worst.available));
}

void require_memory(const Case& the_case, const Memory& available) {
  for (const WorkloadChoice& workload : the_case.workloads)
    if (const std::string shortfall = memory_shortfall(the_case, workload, available);
        !shortfall.empty())
      throw std::runtime_error(the_case.source + ": " + shortfall);
}

}  // namespace partita
