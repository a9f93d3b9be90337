#include "partitions/readers/layout_file.hpp"

#include <fmt/format.h>

#include <fstream>

#include "partitions/readers/formats.hpp"
#include "partitions/whole_number.hpp"

namespace partita {
namespace {

namespace fs = std::filesystem;

// Files that users may take for layouts. The first few kilobytes tell them.
void refuse_known_other_file(std::string_view text, const std::string& source) {
  const auto refuse = [&](const char* cause) { throw InputError({source}, cause); };
  const std::string_view start = text.substr(0, 1 << 16);
  if (starts_with(start, "FAB "))
    refuse(
        "is an AMReX data file, which holds no mesh; give the plotfile or checkpoint folder that "
        "it is in");
  if (starts_with(start, "\xFF\xFE") || starts_with(start, "\xFE\xFF"))
    refuse("is saved as UTF-16; a layout file must be ASCII or UTF-8");
  if (starts_with(start, "PK\3\4"))
    refuse("is a workbook or a zip archive, not plain text; save the table as CSV");
  if (starts_with(start, "<table") || starts_with(start, "<!DOCTYPE") ||
      starts_with(start, "<html"))
    refuse("is HTML; save the table as CSV");
  if (starts_with(start, "<?xml"))
    refuse(
        "is XML, which holds no mesh; if it is an .xdmf file, give the HDF5 file that it "
        "describes");
  if (start.find('\0') != std::string_view::npos && contains(start, "<par_end>"))
    refuse(
        "is an Athena restart or binary output, whose blocks cannot be read; give its "
        "mesh_structure.dat (from -m), an .athdf output, or the deck");
  if (contains(text, {"\0", 1})) refuse("is not plain text; a layout file must be ASCII or UTF-8");
  if (starts_with(start, "HyperCLaw") || starts_with(start, "NavierStokes-V") ||
      starts_with(start, "CartGrid-V"))
    refuse(
        "is a plotfile's Header, which lists no boxes; give the whole folder, with its "
        "Level_N/Cell_H files");
  if (contains(text, "FabOnDisk:"))
    refuse(
        "is the header of one AMReX MultiFab; give the plotfile or checkpoint folder that it is "
        "in");
}

bool has_mesh_section(Scanner lines) {
  for (int line = 0; line < 1000 && !lines.at_end(); ++line)
    if (const std::string_view item = lines.rest_of_line();
        starts_with(item, "<mesh>") || starts_with(item, "<parthenon/mesh>"))
      return true;
  return false;
}

bool is_mostly_assignments(Scanner scanner) {
  int balance = 0;
  for (int lines = 0; lines < 200 && !scanner.at_end(); ++lines) {
    const std::string_view line = scanner.rest_of_line();
    const std::size_t equals = line.find('=');
    const bool assigns =
        equals < line.find('#') && detail::words_of(line.substr(0, equals), " \t,;|").size() == 1;
    if (assigns && contains(line.substr(0, equals), "n_cell")) return true;
    balance += assigns ? 1 : starts_with(line, "[") ? 0 : -1;
  }
  return balance > 0;
}

// Fixed grids open with counts, perhaps with comments, and then a box. A table has no boxes.
bool has_box_near_top(Scanner scanner) {
  for (int line = 0; line <= limits::levels && !scanner.at_end(); ++line) {
    if (scanner.take('(') && scanner.peek() == '(') return true;
    scanner.rest_of_line();
  }
  return false;
}

void refuse_changes(const ReadOptions& options, const std::string& format) {
  if (!options.changes.empty())
    throw InputError(options.changes[0].origin,
                     fmt::format("{} would change a deck, but the layout is {}",
                                 excerpt(options.changes[0].key), format));
}

LayoutFile read_listed_boxes(Scanner& scanner, const ReadOptions& options) {
  Scanner ahead = scanner;
  if (ahead.take('('))
    return ahead.peek() == '(' ? read_domain_and_list(scanner) : read_box_array(scanner);
  const std::string_view first = ahead.word();
  if (starts_with(lower_case(first), "checkpoint") && detail::holds_box_arrays(scanner.rest()))
    return detail::read_checkpoint(scanner, 0, options.ratios);
  if (parse_whole(first) && ahead.peek() == '(') return read_multilevel_grids(scanner);
  if (parse_whole(first) && has_box_near_top(ahead))
    return detail::read_regrid_file(scanner, options.ratios);
  return read_box_table(scanner);
}

LayoutFile read_any_text(std::string_view text, const std::string& source,
                         const ReadOptions& options) {
  refuse_known_other_file(text, source);
  Scanner scanner(text, source);
  Scanner ahead = scanner;
  if (starts_with(trimmed(text), "#MeshBlock"))
    return detail::read_mesh_structure(text, source, options.changes);
  if (ahead.peek() == '<' || has_mesh_section(scanner))
    return detail::read_deck(text, source, options.changes);
  const std::string_view first = ahead.word();
  const bool is_enzo = starts_with(first, "Grid=") || (first == "Grid" && ahead.peek() == '=');
  if (!is_enzo && is_mostly_assignments(scanner))
    return detail::read_amrex_inputs(text, source, options.changes);
  LayoutFile file = is_enzo ? read_enzo_hierarchy(scanner) : read_listed_boxes(scanner, options);
  refuse_changes(options, file.format);
  return file;
}

bool is_there(const fs::path& path) {
  std::error_code ignored;  // read_text reports a path that cannot be examined
  return fs::exists(path, ignored);
}

LayoutFile read_amrex_folder(const fs::path& folder, const ReadOptions& options) {
  const fs::path header = folder / "Header";
  const std::string text = is_there(header) ? read_text(header, limits::layout_megabytes) : "";
  if (!detail::holds_box_arrays(text)) return read_plotfile(folder);
  int levels = 0;
  while (levels < limits::levels && is_there(folder / fmt::format("Level_{}", levels))) ++levels;
  Scanner scanner(text, header.string());
  LayoutFile file = detail::read_checkpoint(scanner, levels, options.ratios);
  file.files.push_back(header);
  return file;
}

// A binary file may be far larger than any text that we would read, so its start comes first.
LayoutFile read_any_path(const fs::path& path, const ReadOptions& options) {
  const bool is_header = path.filename() == "Header" && is_there(path.parent_path() / "Level_0");
  const bool is_folder = is_there(path / ".");
  std::string start(1 << 16, '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), 1 << 16).gcount());
  if (is_header || is_folder || starts_with(start, "\x89HDF\r\n")) {
    LayoutFile file = is_folder   ? read_amrex_folder(path, options)
                      : is_header ? read_amrex_folder(path.parent_path(), options)
                                  : detail::read_hdf5_output(path);
    refuse_changes(options, file.format);
    return file;
  }
  refuse_known_other_file(start, path.string());
  return read_any_text(read_text(path, limits::layout_megabytes), path.string(), options);
}

LayoutFile finished(LayoutFile file, const std::string& source, const ReadOptions& options) {
  if (file.layout.size() == 0) throw InputError({source}, "holds no boxes");
  options.ratios.apply(file.layout);
  return file;
}

}  // namespace

bool is_deck_key(std::string_view key) {
  const std::string_view first = key.substr(0, key.find_first_of(".="));
  const std::array<std::string_view, 8> prefixes{
      "amr", "geometry", "n_cell", "max_grid_size", "warpx", "boundary", "my_constants", "UNSET"};
  return contains(first, "/") || std::count(prefixes.begin(), prefixes.end(), first) > 0;
}

Point LevelRatios::at(int level, int layout_dimensions) const {
  if (dimensions != 0 && dimensions != layout_dimensions)
    throw InputError(origin, fmt::format("layout.ratio has {} axes, but the layout has {}",
                                         dimensions, layout_dimensions));
  Point ratios = list[std::min<std::size_t>(level, list.size()) - 1];
  std::fill(ratios.begin() + layout_dimensions, ratios.end(), 1);
  return ratios;
}

void LevelRatios::apply(Layout& layout) const {
  for (int level = 1; level < layout.level_count() && !list.empty(); ++level)
    layout.set_ratios(level, at(level, layout.dimensions()));
}

LayoutFile read_layout(const fs::path& path, const ReadOptions& options) {
  LayoutFile file = finished(read_any_path(path, options), path.string(), options);
  file.files.push_back(path);
  return file;
}

LayoutFile parse_layout(std::string_view text, const std::string& source,
                        const ReadOptions& options) {
  return finished(read_any_text(text, source, options), source, options);
}

}  // namespace partita
