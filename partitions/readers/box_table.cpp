// A table with one box a row: CSV, or columns of text.
#include <fmt/format.h>

#include <utility>

#include "partitions/readers/box_columns.hpp"
#include "partitions/readers/formats.hpp"
#include "partitions/whole_number.hpp"

namespace partita {
namespace {

using detail::BoxColumns;
using detail::TextRow;
using detail::TextTable;

// The mark in a number such as 1.000 or 12,288, which may set off decimals or thousands; or 0.
char doubtful_mark(std::string_view cell) {
  if (starts_with(cell, "-")) cell.remove_prefix(1);
  const std::size_t at = cell.find_first_not_of("0123456789");
  const bool doubtful = at >= 1 && at <= 3 && cell.size() == at + 4 && cell[0] != '0' &&
                        (cell[at] == '.' || cell[at] == ',') &&
                        cell.find_first_not_of("0123456789", at + 1) == std::string_view::npos;
  return doubtful ? cell[at] : '\0';
}

std::string with_decimal_point(std::string cell) {
  std::replace(cell.begin(), cell.end(), ',', '.');
  return cell;
}

bool names_a_direction(const std::string& heading) {
  std::string name = lower_case(heading);
  if (const std::size_t at = name.find("max"); at != std::string::npos) name.erase(at, 3);
  return name.find_first_of("xyz") != std::string::npos;
}

// With a heading that is known, or else with a row of numbers.
bool starts_as_a_table(TextTable table) {
  if (table.width() == 0) return false;
  const detail::TextCells& headings = table.headings();
  if (std::any_of(headings.begin(), headings.end(), detail::box_table_kind.is_known)) return true;
  try {
    std::optional<TextRow> row = table.next();
    while (row && row->commented) row = table.next();
    return !row || std::all_of(row->cells.begin(), row->cells.end(), [](const std::string& cell) {
      return cell.empty() || detail::is_number(cell);
    });
  } catch (const InputError&) {
    return false;
  }
}

class BoxTableReader {
 public:
  explicit BoxTableReader(const TextTable& table)
      : table_(table), columns_(detail::columns_of(table)) {
    file_.layout = Layout(columns_.dimensions);
    if (columns_.cost != BoxColumns::absent && !any_cost_is_a_number()) {
      file_.warn(table_.header_origin(), "column 'cost' holds no numbers, and is left out");
      columns_.cost = BoxColumns::absent;
    } else {
      file_.warnings = detail::warnings_on_columns(table_, columns_);
    }
    file_.format = "a box table, " + detail::describe_columns(table_, columns_);
  }

  LayoutFile read() && {
    TextTable rows = table_;
    while (const std::optional<TextRow> row = rows.next())
      if (row->commented)
        warn_if_it_could_be_a_box(*row);
      else
        add_box(*row);
    if (table_.headings().empty()) account_for_missing_header();
    return std::move(file_);
  }

 private:
  void add_box(const TextRow& row) {
    Box box;
    for (int axis = 0; axis < columns_.dimensions; ++axis) {
      box.lo[axis] = index(row, columns_.lo[axis]);
      box.hi[axis] = index(row, columns_.hi[axis]);
    }
    const std::int64_t level = columns_.level == BoxColumns::absent
                                   ? 0
                                   : whole_within(number(row, columns_.level), 0,
                                                  limits::levels - 1, "the level", row.origin);
    std::optional<double> cost;
    if (columns_.cost != BoxColumns::absent) {
      cost = parse_real(number(row, columns_.cost));
      if (!cost)
        throw InputError(row.origin,
                         "a cost must be a number, not " + excerpt(row.cells[columns_.cost]));
    }
    file_.layout.add(box, static_cast<int>(level), row.origin, cost);
    if (level > 0 && columns_.ratio[0] != BoxColumns::absent)
      take_ratios(row, static_cast<int>(level));
  }

  void take_ratios(const TextRow& row, int level) {
    Point ratios{1, 1, 1};
    for (int axis = 0; axis < columns_.dimensions; ++axis) {
      const int column = columns_.ratio[columns_.ratio[axis] != BoxColumns::absent ? axis : 0];
      ratios[axis] = whole_within(number(row, column), 1, limits::ratio, "a ratio", row.origin);
    }
    if (file_.layout.levels()[level].boxes > 1 && file_.layout.ratios(level) != ratios)
      throw InputError(row.origin,
                       fmt::format("this ratio differs from that of level {}'s first box", level));
    file_.layout.set_ratios(level, ratios);
  }

  std::int64_t index(const TextRow& row, int column) {
    const std::string text = number(row, column);
    const std::int64_t value =
        whole_within(text, -limits::index, limits::index, "an index", row.origin);
    if (contains(text, "E+") && std::abs(value) >= 100'000'000'000)
      warn_once(rounded_, row, excerpt(text) + " may be an index that a spreadsheet has rounded");
    if (contains(text, ".") && !table_.headings().empty() &&
        names_a_direction(table_.headings()[column]))
      warn_once(
          physical_, row,
          fmt::format("{} under {} is taken as the index of a cell, not as a position in space",
                      excerpt(text), excerpt(table_.headings()[column])));
    return value;
  }

  std::string number(const TextRow& row, int column) {
    const std::string& cell = row.cells[column];
    if (cell.empty())
      throw InputError(row.origin, fmt::format("column {} of this row is empty", column + 1));
    detail::refuse_spreadsheet_error(cell, row.origin);
    if (const char mark = doubtful_mark(cell); mark != 0 && !sets_off_decimals(mark, row, column)) {
      std::string grouped = cell;
      grouped.erase(cell.size() - 4, 1);
      throw InputError(row.origin,
                       fmt::format("{} could be {} or {}; save the numbers with no mark between "
                                   "thousands, and indices with no decimals",
                                   excerpt(cell), std::stod(with_decimal_point(cell)), grouped));
    }
    return detail::is_number(cell) ? with_decimal_point(cell) : cell;
  }

  // A mark sets off decimals if the same kind of column has it in a number such as 0.000 or 7.5.
  // Where commas or blanks separate the columns, a point is unlikely to mark thousands, so there it
  // is enough that the number is a cost, or that every bound has a point.
  bool sets_off_decimals(char mark, const TextRow& doubted, int column) {
    const bool is_english = mark == '.' && contains(", ", std::string(1, table_.separator()));
    if (contains(decimal_marks_, {&mark, 1}) || (is_english && column == columns_.cost))
      return true;
    const std::vector<int> alike =
        column == columns_.cost ? std::vector{column} : columns_.bounds();
    bool in_all = is_english;
    bool proven = false;
    TextTable rows = table_;
    for (auto row = rows.next(); row && !proven; row = rows.next()) {
      if (row->commented) continue;
      for (const int other : alike) {
        const std::string& cell = row->cells[other];
        const bool has_mark = contains(cell, {&mark, 1}) && detail::is_number(cell);
        in_all = in_all && has_mark;
        proven = proven || (has_mark && doubtful_mark(cell) == 0);
      }
    }
    if (!proven && in_all)
      file_.warn(doubted.origin, "the point in " + excerpt(doubted.cells[column]) +
                                     " is ASSUMED to set off decimals, not thousands");
    if (proven || in_all) decimal_marks_ += mark;
    return proven || in_all;
  }

  bool any_cost_is_a_number() const {
    TextTable rows = table_;
    while (const std::optional<TextRow> row = rows.next())
      if (!row->commented && detail::is_number(row->cells[columns_.cost])) return true;
    return false;
  }

  // Where the first column holds names, one of them may start with #.
  void warn_if_it_could_be_a_box(const TextRow& row) {
    const std::vector<int> bounds = columns_.bounds();
    if (!columns_.uses(0) && row.cells.size() >= table_.width() &&
        std::all_of(bounds.begin(), bounds.end(),
                    [&](int n) { return detail::is_number(row.cells[n]); }))
      warn_once(commented_, row,
                "a row that starts with # is a comment, and is left out; if it is a box, put its "
                "first cell in quotation marks");
  }

  // Other formats, such as Plot3D's and AMR-Wind's, put counts above their rows of numbers.
  void account_for_missing_header() {
    if (file_.layout.size() == 0) return;
    bool counted = false;
    for (const TextRow& title : table_.titles()) {
      detail::TextCells cells = title.cells;
      detail::drop_note(cells, 0);
      if (title.commented || cells.size() != 1 || !detail::is_number(cells[0])) continue;
      if (std::exchange(counted, true) || parse_whole(cells[0]) != Wide{file_.layout.size()})
        throw InputError(
            title.origin,
            "this number is not the count of the rows below it, so the file seems not "
            "to be a table of boxes; if it is one, with cell indices, give it a header "
            "such as lo_i,lo_j,hi_i,hi_j");
    }
    const std::array names{"lo_i hi_i", "lo_i lo_j hi_i hi_j", "lo_i lo_j lo_k hi_i hi_j hi_k"};
    file_.warn(
        file_.layout.origin(0),
        fmt::format("there is no header, so each row is ASSUMED to be a box on level 0, as the "
                    "cell indices {}",
                    names[columns_.dimensions - 1]));
  }

  void warn_once(bool& warned, const TextRow& row, const std::string& text) {
    if (!std::exchange(warned, true)) file_.warn(row.origin, text);
  }

  TextTable table_;
  BoxColumns columns_;
  LayoutFile file_;
  std::string decimal_marks_;
  bool rounded_ = false;
  bool physical_ = false;
  bool commented_ = false;
};

}  // namespace

LayoutFile read_box_table(Scanner& scanner) {
  const TextTable table(scanner.rest(), scanner.origin(), detail::box_table_kind);
  if (!starts_as_a_table(table))
    throw InputError({scanner.origin().source, 1},
                     "the format is not one that Partita reads: it is neither a YAML case nor one "
                     "of the layouts in docs/layouts.md");
  return BoxTableReader(table).read();
}

}  // namespace partita
