// Chooses what to run of a layout: some levels, smaller boxes, and one rank's share.
#pragma once

#include <filesystem>
#include <functional>

#include "miniapp/settings/setting.hpp"
#include "partitions/assignment.hpp"

namespace partita {

// The key `partitioner`, which must name one that this build has.
std::string read_partitioner(Options& options, const std::string& fallback);

// How boxes are dealt to ranks.
struct Deal {
  std::string partitioner;  // empty beside the user's own mapping
  BoxCost cost = BoxCost::cells;
  bool each_level = false;

  // Reads the user's own. Throws InputError if it names a rank beyond these.
  std::function<Assignment(int ranks)> mapping = {};

  Assignment to_ranks(const Layout& layout, int ranks) const;
};

class Selection {
 public:
  struct Halos {
    bool in_any_workload;
    bool in_all_workloads;
  };

  struct Selected {
    Layout layout;
    Deal deal;
    std::vector<std::filesystem::path>
        mappings;  // the files named, whether or not they were needed
  };

  // Takes its keys from `layout:`.
  Selection(Options& layout, std::filesystem::path folder);

  // `ranks` is the case's map of that name, which deals the boxes when MPI ranks run; `halos` sets
  // its defaults.
  Selected apply(Layout layout, Options ranks, Halos halos) const;

 private:
  std::filesystem::path folder_;
  std::optional<Setting> levels_;
  std::optional<Setting> max_box_;
  std::optional<Setting> share_;
};

}  // namespace partita
