// Chooses what to run of a layout: some levels, smaller boxes, and one rank's share.
#pragma once

#include <filesystem>

#include "miniapp/settings/setting.hpp"
#include "partitions/assignment.hpp"

namespace partita {

class Selection {
 public:
  struct Halos {
    bool in_any_workload;
    bool in_all_workloads;
  };

  // Takes its keys from `layout:`. `ranks` is the case's map of that name, which deals the boxes
  // when MPI ranks run; `halos` sets its defaults.
  Selection(Options& layout, Options ranks, Halos halos, std::filesystem::path folder);

  Layout apply(Layout layout) const;

  const std::string& partitioner() const { return deal_.partitioner; }  // empty beside a mapping
  BoxCost cost() const { return deal_.cost; }

 private:
  // A partitioner, or the user's own mapping.
  struct Deal {
    std::string partitioner;
    BoxCost cost;
    std::optional<Setting> mapping;
  };

  static Deal read_deal(Options& options, const char* default_partitioner,
                        const char* default_cost);
  std::vector<int> read_mapping(const Setting& mapping, int boxes) const;

  std::filesystem::path folder_;
  std::optional<Setting> levels_;
  std::optional<Setting> max_box_;
  std::optional<Setting> rank_;  // of a share that stands alone
  int ranks_;
  Deal deal_;
};

}  // namespace partita
