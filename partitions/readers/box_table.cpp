// A table with one box a row: CSV, or columns of text.
#include <fmt/format.h>

#include "partitions/readers/formats.hpp"
#include "partitions/whole_number.hpp"

namespace partita {
namespace {

constexpr int absent = -1;

// Which field holds what.
struct Columns {
  std::array<int, 3> lo{absent, absent, absent};
  std::array<int, 3> hi{absent, absent, absent};
  int level = absent;
  int dimensions = 0;
  std::size_t count = 0;
};

using Fields = std::vector<std::string_view>;

// Empty fields at either end are dropped: spreadsheets pad rows with them.
Fields split(std::string_view line) {
  std::string_view separators = " \t";
  for (const char* candidate : {"\t", ",", "|", ";"})
    if (trimmed(line).find(candidate) != std::string_view::npos) separators = candidate;
  const bool aligned = separators == " \t" || separators == "\t";

  Fields fields;
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= line.size(); ++at) {
    const bool last = at == line.size() || (!quoted && line[at] == '#');
    if (!last && line[at] == '"') quoted = !quoted;
    if (!last && (quoted || separators.find(line[at]) == std::string_view::npos)) continue;
    std::string_view field = trimmed(line.substr(start, at - start));
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"')
      field = trimmed(field.substr(1, field.size() - 2));
    if (!field.empty() || !(aligned || fields.empty())) fields.push_back(field);
    start = at + 1;
    if (last) break;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

// Understands lo_i, ilo, "Lo X", xmin, hi0, a bare lo, and level.
int* column_named(std::string_view heading, Columns& columns) {
  std::string name = lower_case(heading);
  name.erase(std::remove_if(name.begin(), name.end(),
                            [](unsigned char c) { return std::isalnum(c) == 0; }),
             name.end());
  if (name == "level" || name == "lev") return &columns.level;
  for (const std::string bound : {"lo", "min", "hi", "max"}) {
    auto& bounds = bound == "lo" || bound == "min" ? columns.lo : columns.hi;
    if (name == bound) return bounds.data();
    for (int axis = 0; axis < 3; ++axis)
      for (const char letter : {"ijk"[axis], "xyz"[axis], "012"[axis]})
        if (name == bound + letter || name == letter + bound) return &bounds[axis];
  }
  return nullptr;
}

// Nothing if the row names fewer than two bounds, as a title does.
std::optional<Columns> parse_header(const Fields& fields, const Origin& origin) {
  Columns columns;
  columns.count = fields.size();
  std::string_view repeated;
  for (int field = 0; field < static_cast<int>(fields.size()); ++field) {
    int* column = column_named(fields[field], columns);
    if (column == nullptr) continue;
    if (*column != absent) repeated = fields[field];
    *column = field;
  }
  int bounds = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int named = (columns.lo[axis] != absent) + (columns.hi[axis] != absent);
    bounds += named;
    if (named > 0) columns.dimensions = axis + 1;
  }
  if (bounds < 2) return std::nullopt;
  if (!repeated.empty()) throw InputError(origin, "column " + excerpt(repeated) + " is repeated");
  for (int axis = 0; axis < columns.dimensions; ++axis)
    if (columns.lo[axis] == absent || columns.hi[axis] == absent)
      throw InputError(origin, fmt::format("the header needs both lo_{0} and hi_{0}", "ijk"[axis]));
  return columns;
}

Columns columns_by_position(std::size_t count, const Origin& origin) {
  if (count != 2 && count != 4 && count != 6)
    throw InputError(origin, fmt::format("a table with {} columns needs a header, such as "
                                         "level,lo_i,lo_j,lo_k,hi_i,hi_j,hi_k",
                                         count));
  Columns columns;
  columns.count = count;
  columns.dimensions = static_cast<int>(count / 2);
  for (int axis = 0; axis < columns.dimensions; ++axis) {
    columns.lo[axis] = axis;
    columns.hi[axis] = axis + columns.dimensions;
  }
  return columns;
}

void add_row(const Fields& fields, const Columns& columns, const Origin& origin, LayoutFile& file) {
  const auto whole = [&](int column, std::int64_t least, std::int64_t most, const char* what) {
    if (fields.size() > columns.count || column >= static_cast<int>(fields.size()))
      throw InputError(origin, fmt::format("this row has {} columns, but the table has {}",
                                           fields.size(), columns.count));
    return whole_within(fields[column], least, most, what, origin);
  };
  Box box;
  for (int axis = 0; axis < columns.dimensions; ++axis) {
    box.lo[axis] = whole(columns.lo[axis], -limits::index, limits::index, "an index");
    box.hi[axis] = whole(columns.hi[axis], -limits::index, limits::index, "an index");
  }
  const auto level =
      columns.level == absent ? 0 : whole(columns.level, 0, limits::levels - 1, "the level");
  file.layout.add(box, static_cast<int>(level), origin);
}

}  // namespace

LayoutFile read_box_table(Scanner& scanner) {
  LayoutFile file;
  std::optional<Columns> columns;
  std::optional<Origin> unknown_header;
  std::size_t unknown_width = 0;
  while (!scanner.at_end()) {
    const Origin origin = scanner.origin();
    const Fields fields = split(scanner.rest_of_line());
    if (fields.empty()) continue;
    if (!columns) {
      const auto numbers = std::count_if(fields.begin(), fields.end(),
                                         [](auto field) { return parse_whole(field).has_value(); });
      const bool is_data = numbers >= 2 && 2 * static_cast<std::size_t>(numbers) > fields.size();
      // Guessing the order under a header that says otherwise would misread every box.
      if (is_data && unknown_width == fields.size())
        throw InputError(*unknown_header,
                         "these columns are not known; name them lo_i, hi_i and so on");
      columns = is_data ? columns_by_position(fields.size(), origin) : parse_header(fields, origin);
      unknown_header = origin;
      unknown_width = fields.size();
      if (columns) file.layout = Layout(columns->dimensions);
      if (!is_data) continue;
    }
    add_row(fields, *columns, origin, file);
  }
  if (!columns)
    throw InputError({scanner.origin().source, 1},
                     "is neither a YAML case nor a layout in a known format; see docs/layouts.md");
  return file;
}

}  // namespace partita
