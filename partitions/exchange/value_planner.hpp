// Turns the sources of cells into the regions of an exchange, by the rules of docs/levels.md.
#pragma once

#include "partitions/exchange/owned_layout.hpp"
#include "partitions/exchange/source_finder.hpp"

namespace partita::detail {

// This rank's own boxes, and the other ranks' that may read them.
std::vector<bool> boxes_to_plan(const OwnedLayout& mesh, SourceFinder& finder);

class ValuePlanner {
 public:
  ValuePlanner(const OwnedLayout& read, const HaloRules& rules, ExchangeBuilder builder)
      : holders_(read.holders),
        finder_(read.layout, read.index, rules),
        builder_(std::move(builder)) {}

  // This rank's Views must come in ascending order.
  void add_ghosts(int partition);
  void add_cells(const Holder& to, const Box& cells, int level);

  SourceFinder& finder() { return finder_; }
  ExchangeBuilder& builder() { return builder_; }
  ExchangePlan finish() &&;

 private:
  // Regions that take their slopes from one patch.
  struct SlopeGroup {
    int level;  // of the parents
    Box patch;
    std::vector<SourceRegion> regions;
  };

  void add_found(const Holder& to, int level);
  void add_regions(const Holder& to, int level, const Sources& sources, bool with_slopes);
  void add_region(const Holder& to, int level, const SourceRegion& region);
  void add_split_cells(const Holder& to, const std::vector<SourcePart>& parts);
  void add_to_group(int level, const SourceRegion& region);
  Transit from_parents(const Holder& to, int level, const SourceRegion& region,
                       const Holder& from) const;

  const std::vector<Holder>& holders_;
  SourceFinder finder_;
  ExchangeBuilder builder_;
  Sources sources_, patch_sources_;
  std::vector<SlopeGroup> groups_;
};

}  // namespace partita::detail
