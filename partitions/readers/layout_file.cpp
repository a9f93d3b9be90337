#include "partitions/readers/layout_file.hpp"

#include "partitions/readers/formats.hpp"
#include "partitions/whole_number.hpp"

namespace partita {
namespace {

enum class Format { box_array, domain_and_list, multilevel, fixed_grids, enzo, table };

Format format_of(Scanner scanner) {
  if (scanner.take('(')) return scanner.peek() == '(' ? Format::domain_and_list : Format::box_array;
  const std::string_view first = scanner.word();
  if (first.substr(0, 5) == "Grid=" || (first == "Grid" && scanner.peek() == '='))
    return Format::enzo;
  if (!parse_whole(first)) return Format::table;
  if (scanner.peek() == '(') return Format::multilevel;
  // Fixed grids open with counts, perhaps with comments, and then a box. A table has no boxes.
  for (int line = 0; line <= limits::levels && !scanner.at_end(); ++line) {
    if (scanner.take('(') && scanner.peek() == '(') return Format::fixed_grids;
    scanner.rest_of_line();
  }
  return Format::table;
}

LayoutFile read_format(Scanner& scanner, const std::vector<int>& ratios) {
  switch (format_of(scanner)) {
    case Format::box_array:
      return read_box_array(scanner);
    case Format::domain_and_list:
      return read_domain_and_list(scanner);
    case Format::multilevel:
      return read_multilevel_grids(scanner);
    case Format::fixed_grids:
      return read_fixed_grids(scanner, ratios);
    case Format::enzo:
      return read_enzo_hierarchy(scanner);
    default:
      return read_box_table(scanner);
  }
}

LayoutFile finished(LayoutFile file, const std::string& source, const std::vector<int>& ratios) {
  if (file.layout.size() == 0) throw InputError({source}, "holds no boxes");
  apply_ratios(ratios, file.layout);
  return file;
}

}  // namespace

void apply_ratios(const std::vector<int>& ratios, Layout& layout) {
  for (int level = 1; level < layout.level_count() && !ratios.empty(); ++level)
    layout.level(level).ratio = ratio_at(ratios, level);
}

LayoutFile parse_layout(std::string_view text, const std::string& source,
                        const std::vector<int>& ratios) {
  if (text.find('\0') != std::string_view::npos)
    throw InputError({source}, "is not plain text; a layout file must be ASCII or UTF-8");
  Scanner scanner(text, source);
  return finished(read_format(scanner, ratios), source, ratios);
}

LayoutFile read_layout(const std::filesystem::path& path, const std::vector<int>& ratios) {
  std::error_code ignored;  // read_text reports a path that cannot be examined
  if (std::filesystem::is_directory(path, ignored))
    return finished(read_plotfile(path), path.string(), ratios);
  if (path.filename() == "Header" &&
      std::filesystem::exists(path.parent_path() / "Level_0", ignored))
    return finished(read_plotfile(path.parent_path()), path.string(), ratios);
  return parse_layout(read_text(path, limits::layout_megabytes), path.string(), ratios);
}

}  // namespace partita
