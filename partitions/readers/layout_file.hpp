// Reads a layout in any of the supported formats, told apart by content.
#pragma once

#include <filesystem>

#include "partitions/layout.hpp"

namespace partita {

namespace limits {
constexpr std::uintmax_t layout_megabytes = 1024;
}

enum class DeckCode { athena, athenak, parthenon, kharma };

// The keys of a deck or an inputs file that cut its mesh, as section/name or prefix.name.
struct BlockKeys {
  std::vector<std::string> sides;  // one for each axis, or one for all; none if the boxes are fixed
  std::string pack;                // empty if the code has none
  bool of_deck = false;            // whose blocks must divide the mesh
};

struct LayoutFile {
  Layout layout;
  std::vector<std::string> warnings;
  std::string format = {};                        // what it was read as, such as "an AthenaK deck"
  std::vector<std::filesystem::path> files = {};  // all that were read
  bool leaves_only = false;                       // no coarse box lies under finer ones
  BlockKeys block_keys = {};
  std::optional<DeckCode> code = {};  // whose deck it is

  void warn(const Origin& origin, const std::string& text) {
    warnings.push_back(origin.text() + ": " + text);
  }
};

// The user's refinement ratios from level 1 on, the last one repeating. They are needed where the
// format lacks them.
struct LevelRatios {
  std::vector<Point> list;
  int dimensions = 0;  // that the user's entries have; 0 if each is one number
  Origin origin = {};

  Point at(int level, int layout_dimensions) const;
  void apply(Layout& layout) const;
};

// A value that takes the place of a deck's own.
struct DeckChange {
  std::string key;  // section/name, or AMReX's prefix.name
  std::string value;
  Origin origin;
};

// Whether --set takes this key for a deck's, without "layout.deck." before it.
bool is_deck_key(std::string_view key);

struct ReadOptions {
  LevelRatios ratios;
  std::vector<DeckChange> changes = {};
};

// Both throw InputError.
LayoutFile read_layout(const std::filesystem::path& path, const ReadOptions& options = {});
LayoutFile parse_layout(std::string_view text, const std::string& source,
                        const ReadOptions& options = {});

}  // namespace partita
