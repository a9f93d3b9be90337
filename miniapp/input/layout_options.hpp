// The keys of `layout:` that say more about its source's boxes, or change how it is read.
#pragma once

#include "miniapp/settings/setting.hpp"
#include "partitions/readers/layout_file.hpp"

namespace partita {

struct Coordinates {
  Point values;
  int dimensions = 0;
};

// Axes that the list lacks take `absent`.
Coordinates coordinates(const Setting& setting, std::int64_t least, std::int64_t absent);

class LayoutOptions {
 public:
  explicit LayoutOptions(Options& layout);

  // Throws InputError for a key that means nothing beside this source.
  void require_suited_to(const std::string& source) const;

  ReadOptions for_reading() const;
  void apply(Layout& layout) const;

 private:
  LevelRatios ratios() const;

  std::optional<Setting> ratio_;
  std::optional<Setting> domain_;
  std::optional<Setting> deck_;
  std::optional<Setting> ghosts_;
  std::optional<Setting> periodic_;
  std::optional<Setting> pack_size_;
};

}  // namespace partita
