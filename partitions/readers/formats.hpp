// One function for each layout format; docs/layouts.md describes the formats.
#pragma once

#include "partitions/readers/layout_file.hpp"
#include "partitions/readers/scanner.hpp"

namespace partita {

LayoutFile read_box_array(Scanner& scanner);
LayoutFile read_domain_and_list(Scanner& scanner);
LayoutFile read_multilevel_grids(Scanner& scanner);
LayoutFile read_fixed_grids(Scanner& scanner, const std::vector<int>& ratios);
LayoutFile read_plotfile(const std::filesystem::path& folder);
LayoutFile read_enzo_hierarchy(Scanner& scanner);
LayoutFile read_box_table(Scanner& scanner);

}  // namespace partita
