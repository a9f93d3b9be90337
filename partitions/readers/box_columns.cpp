#include "partitions/readers/box_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace partita::detail {
namespace {

constexpr int absent = BoxColumns::absent;

struct Meaning {
  enum class Role { lo, hi, level, cost, ratio } role;
  int axis;
  bool usual;  // of two headings with one meaning, the usual one is taken

  int& column_in(BoxColumns& columns) const {
    if (role == Role::lo || role == Role::hi)
      return (role == Role::lo ? columns.lo : columns.hi)[axis];
    if (role == Role::ratio) return columns.ratio[axis];
    return role == Role::level ? columns.level : columns.cost;
  }
};

// "start", "end" and "stop" are not among them, since an end is as often exclusive as not.
std::map<std::string, Meaning> all_meanings() {
  using Role = Meaning::Role;
  std::map<std::string, Meaning> meanings{{"cost", {Role::cost, 0, true}}};
  for (const char* name : {"level", "lev"}) meanings[name] = {Role::level, 0, true};
  for (const char* name :
       {"lvl", "ilev", "ilevel", "amrlev", "amrlevel", "gridlevel", "reflevel", "refinementlevel"})
    meanings[name] = {Role::level, 0, false};
  meanings["refratio"] = {Role::ratio, 0, true};
  for (int axis = 0; axis < 3; ++axis)
    meanings[std::string("refratio") + "ijk"[axis]] = {Role::ratio, axis, true};
  const auto add_bound = [&](const std::string& bound, Role role, bool usual) {
    meanings[bound] = {role, 0, usual};
    for (int axis = 0; axis < 3; ++axis)
      for (const char letter : {"ijk"[axis], "xyz"[axis], "012"[axis]})
        meanings[bound + letter] = meanings[letter + bound] = {role, axis, usual};
  };
  for (const char* bound : {"lo", "min"}) add_bound(bound, Role::lo, true);
  for (const char* bound : {"hi", "max"}) add_bound(bound, Role::hi, true);
  for (const char* bound : {"low", "lower", "smallend"}) add_bound(bound, Role::lo, false);
  for (const char* bound : {"high", "upper", "bigend"}) add_bound(bound, Role::hi, false);
  return meanings;
}

const Meaning* meaning_of(std::string_view heading) {
  static const std::map<std::string, Meaning> meanings = all_meanings();
  const auto found = meanings.find(plain_heading(heading));
  return found == meanings.end() ? nullptr : &found->second;
}

bool has_meaning(std::string_view heading) { return meaning_of(heading) != nullptr; }

bool names_two_bounds(const TextCells& headings) {
  return std::count_if(headings.begin(), headings.end(), [](const std::string& heading) {
           const Meaning* meaning = meaning_of(heading);
           return meaning != nullptr && meaning->role <= Meaning::Role::hi;
         }) >= 2;
}

// Such as k, nz, z0, k_start, kbeg or end_k.
bool mentions_axis(std::string_view heading, int axis) {
  const std::string lower = lower_case(heading);
  for (const std::string_view word : words_of(lower, " _-.[]()0123456789"))
    for (const char letter : {"ijk"[axis], "xyz"[axis]})
      for (const std::string part :
           {"",    "n",   "l",     "h",     "u",   "s",    "e",     "lo",   "hi",   "min",
            "max", "beg", "begin", "start", "end", "stop", "first", "last", "size", "len"})
        if (word == part + letter || word == letter + part) return true;
  const std::string name = plain_heading(heading);
  for (const std::string bound : {"lo", "hi", "min", "max", "up"})
    if (starts_with(name, "ijk"[axis] + bound) || starts_with(name, "xyz"[axis] + bound) ||
        name == bound + "123"[axis])
      return true;
  return false;
}

// Unlike lo_i, which can only be an index, these may head a position or a field's range.
bool may_be_no_index(std::string_view heading) {
  const std::string name = plain_heading(heading);
  return contains(name, "min") || name.find_first_of("xyz") != std::string::npos;
}

BoxColumns columns_by_heading(const TextCells& headings, const Origin& origin) {
  BoxColumns columns;
  for (const bool usual : {true, false}) {
    BoxColumns settled = columns;
    for (int column = 0; column < static_cast<int>(headings.size()); ++column) {
      const Meaning* meaning = meaning_of(headings[column]);
      if (meaning == nullptr || meaning->usual != usual) continue;
      const int taken = meaning->column_in(settled);
      if (taken != absent && !may_be_no_index(headings[taken])) continue;
      int& place = meaning->column_in(columns);
      if (place != absent)
        throw InputError(origin, fmt::format("column {} is repeated: {} means the same",
                                             excerpt(headings[column]), excerpt(headings[place])));
      place = column;
    }
  }
  for (int axis = 0; axis < 3; ++axis)
    if (columns.lo[axis] != absent || columns.hi[axis] != absent) columns.dimensions = axis + 1;
  for (int axis = 0; axis < columns.dimensions; ++axis)
    if (columns.lo[axis] == absent || columns.hi[axis] == absent)
      throw InputError(origin, fmt::format("the header needs both lo_{0} and hi_{0}", "ijk"[axis]));
  return columns;
}

// Guessing the order under a header that says otherwise would misread every box.
void refuse_unknown_header(const TextRow& title, std::size_t width) {
  const auto is_heading = [](const std::string& cell) {
    return mentions_axis(cell, 0) || mentions_axis(cell, 1) || mentions_axis(cell, 2);
  };
  for (const char separator : cell_separators) {
    TextCells cells = split_line(title.text, separator);
    drop_note(cells, 0);
    const auto headings =
        static_cast<std::size_t>(std::count_if(cells.begin(), cells.end(), is_heading));
    const bool is_header = title.commented ? 2 * headings >= width
                                           : cells.size() == width && count_numbers(cells) == 0;
    if (is_header)
      throw InputError(title.origin, "these columns are not known; name them lo_i, hi_i and so on");
  }
}

BoxColumns columns_by_position(const TextTable& table) {
  if (!table.titles().empty()) refuse_unknown_header(table.titles().back(), table.width());
  const std::size_t width = table.width();
  if (width != 2 && width != 4 && width != 6)
    throw InputError(TextTable(table).next().value_or(TextRow{}).origin,
                     fmt::format("a table with {} columns needs a header, such as "
                                 "level,lo_i,lo_j,lo_k,hi_i,hi_j,hi_k",
                                 width));
  BoxColumns columns;
  columns.dimensions = static_cast<int>(width / 2);
  for (int axis = 0; axis < columns.dimensions; ++axis) {
    columns.lo[axis] = axis;
    columns.hi[axis] = axis + columns.dimensions;
  }
  return columns;
}

}  // namespace

const TextTable::Kind box_table_kind{2, has_meaning, names_two_bounds};

std::vector<int> BoxColumns::bounds() const {
  std::vector<int> all(lo.begin(), lo.begin() + dimensions);
  all.insert(all.end(), hi.begin(), hi.begin() + dimensions);
  return all;
}

bool BoxColumns::uses(int column) const {
  const std::vector<int> all = bounds();
  return column == level || column == cost ||
         std::count(ratio.begin(), ratio.begin() + dimensions, column) > 0 ||
         std::count(all.begin(), all.end(), column) > 0;
}

BoxColumns columns_of(const TextTable& table) {
  if (table.headings().empty()) return columns_by_position(table);
  return columns_by_heading(table.headings(), table.header_origin());
}

std::string describe_columns(const TextTable& table, const BoxColumns& columns) {
  if (table.headings().empty()) return "with no header";
  TextCells used;
  TextCells left_out;
  for (int column = 0; column < static_cast<int>(table.width()); ++column)
    if (const std::string& heading = table.headings()[column]; !heading.empty())
      (columns.uses(column) ? used : left_out).push_back(excerpt(heading));
  return fmt::format("from the columns {}{}{}", fmt::join(used, ", "),
                     left_out.empty() ? "" : ", without ", fmt::join(left_out, ", "));
}

std::vector<std::string> warnings_on_columns(const TextTable& table, const BoxColumns& columns) {
  std::vector<std::string> warnings;
  for (int column = 0; column < static_cast<int>(table.headings().size()); ++column) {
    if (columns.uses(column)) continue;
    const std::string& heading = table.headings()[column];
    const std::string name = plain_heading(heading);
    const auto has_any = [&](std::initializer_list<const char*> parts) {
      return std::any_of(parts.begin(), parts.end(),
                         [&](auto part) { return contains(name, part); });
    };
    const auto warn = [&](const std::string& advice) {
      warnings.push_back(fmt::format("{}: column {} is left out, {}", table.header_origin().text(),
                                     excerpt(heading), advice));
    };
    const int axis = columns.dimensions;
    if (columns.level == absent &&
        (name == "l" || name == "lv" || has_any({"lev", "lvl", "refine", "depth", "tier", "amr"})))
      warn("so all boxes are on level 0; if it is the level, name it 'level'");
    else if (axis < 3 && mentions_axis(heading, axis))
      warn(fmt::format("so the boxes are {0}-D; a further axis needs 'lo_{1}' and 'hi_{1}'", axis,
                       "ijk"[axis]));
    else if (may_be_no_index(table.headings()[columns.lo[0]]) && starts_with(name, "i") &&
             mentions_axis(heading, 0))
      warn(
          "though it may hold the cell indices; if it does, name such columns 'lo_i', 'hi_i' and "
          "so on");
    else if (columns.cost == absent && has_any({"cost", "weight", "work", "load"}))
      warn("so boxes weigh what their cells do; if it is their cost, name it 'cost'");
  }
  return warnings;
}

}  // namespace partita::detail
