// Reads a layout in any of the supported formats, told apart by content.
#pragma once

#include <filesystem>

#include "partitions/layout.hpp"

namespace partita {

namespace limits {
constexpr std::uintmax_t layout_megabytes = 1024;
}

struct LayoutFile {
  Layout layout;
  std::vector<std::string> warnings;
};

// `ratios` are the user's refinement ratios from level 1 on, the last one repeating. They are
// needed where the format lacks them. Throws InputError.
LayoutFile read_layout(const std::filesystem::path& path, const std::vector<int>& ratios = {});
LayoutFile parse_layout(std::string_view text, const std::string& source,
                        const std::vector<int>& ratios = {});

// The ratio between `level` and the next coarser one, from such a list, which is not empty.
inline int ratio_at(const std::vector<int>& ratios, int level) {
  return ratios[std::min<std::size_t>(level, ratios.size()) - 1];
}

// Gives the layout such a list's ratios, unless it is empty.
void apply_ratios(const std::vector<int>& ratios, Layout& layout);

}  // namespace partita
