// Chooses what to run of a layout: some levels, smaller boxes, and one rank's share.
#pragma once

#include <filesystem>

#include "miniapp/settings/setting.hpp"
#include "partitions/layout.hpp"

namespace partita {

class Selection {
 public:
  // Takes its keys from `layout:`. `ranks` is the case's map of that name, which deals the boxes
  // when MPI ranks run; without `halos`, balance is all that its default aims for.
  Selection(Options& layout, Options ranks, bool halos, std::filesystem::path folder);

  Layout apply(Layout layout) const;

  const std::string& partitioner() const { return deal_.partitioner; }  // empty beside a mapping

 private:
  // A partitioner, or the user's own mapping.
  struct Deal {
    std::string partitioner;
    std::optional<Setting> mapping;
  };

  static Deal read_deal(Options& options, const char* default_partitioner);
  std::vector<int> read_mapping(const Setting& mapping, int boxes) const;

  std::filesystem::path folder_;
  std::optional<Setting> levels_;
  std::optional<Setting> max_box_;
  std::optional<Setting> rank_;  // of a share that stands alone
  int ranks_;
  Deal deal_;
};

}  // namespace partita
