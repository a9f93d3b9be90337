// One function for each layout format; docs/layouts.md describes the formats.
#pragma once

#include "partitions/readers/layout_file.hpp"
#include "partitions/text/scanner.hpp"

namespace partita {

LayoutFile read_box_array(Scanner& scanner);
LayoutFile read_domain_and_list(Scanner& scanner);
LayoutFile read_multilevel_grids(Scanner& scanner);
LayoutFile read_plotfile(const std::filesystem::path& folder);
LayoutFile read_enzo_hierarchy(Scanner& scanner);
LayoutFile read_box_table(Scanner& scanner);

namespace detail {

LayoutFile read_regrid_file(Scanner& scanner, const LevelRatios& ratios);

// Whether a Header is a checkpoint's, which lists the boxes itself.
bool holds_box_arrays(std::string_view header);

// `level_folders` is the number of them beside the Header, or 0 if that is not known.
LayoutFile read_checkpoint(Scanner& header, int level_folders, const LevelRatios& ratios);

LayoutFile read_amrex_inputs(std::string_view text, const std::string& source,
                             const std::vector<DeckChange>& changes);
LayoutFile read_deck(std::string_view text, const std::string& source,
                     const std::vector<DeckChange>& changes);
LayoutFile read_mesh_structure(std::string_view text, const std::string& source,
                               const std::vector<DeckChange>& changes);
LayoutFile read_hdf5_output(const std::filesystem::path& file);

}  // namespace detail
}  // namespace partita
