#include "partitions/readers/mapping.hpp"

#include <fmt/format.h>

#include <map>

#include "partitions/readers/box_columns.hpp"
#include "partitions/readers/formats.hpp"
#include "partitions/whole_number.hpp"

namespace partita {
namespace {

using detail::TextCells;

// With or without a word such as "id" after it.
bool is_one_of(std::string_view heading, const TextCells& names) {
  const std::string plain = detail::plain_heading(heading);
  for (const std::string& name : names)
    for (const char* suffix : {"", "id", "index", "idx", "number", "num", "no"})
      if (plain == name + suffix) return true;
  return false;
}

bool heads_ranks(std::string_view heading) {
  return is_one_of(heading, {"rank", "mpirank", "owner", "proc", "process", "pe"});
}

bool heads_box_numbers(std::string_view heading) {
  return is_one_of(heading,
                   {"box", "boxes", "block", "meshblock", "gid", "grid", "patch", "partition"});
}

bool heads_row_numbers(std::string_view heading) { return is_one_of(heading, {""}); }

bool is_mapping_column(std::string_view heading) {
  return heads_ranks(heading) || heads_box_numbers(heading);
}

// pandas and R save a bare list as two columns, of which the first has no heading.
bool is_saved_list(const TextCells& headings) {
  return headings.size() == 2 && headings[0].empty();
}

bool is_mapping_header(const TextCells& headings) {
  return is_saved_list(headings) || std::any_of(headings.begin(), headings.end(), heads_ranks);
}

class Owners {
 public:
  Owners(int boxes, int ranks) : boxes_(boxes), ranks_(ranks) {}

  void add(std::string_view rank, const Origin& origin) {
    if (static_cast<int>(list_.size()) == boxes_)
      throw InputError(origin,
                       fmt::format("there are more ranks here than the layout's {} boxes; if the "
                                   "file also numbers its rows, head its columns 'box' and 'rank'",
                                   boxes_));
    list_.push_back(static_cast<int>(whole_within(rank, 0, ranks_ - 1, "a rank", origin)));
    last_ = origin;
  }

  int count() const { return static_cast<int>(list_.size()); }

  std::vector<int> all(const std::string& source) && {
    if (static_cast<int>(list_.size()) < boxes_)
      throw InputError(
          {source, last_.line},
          fmt::format("gives ranks for {} boxes, but the layout has {}", list_.size(), boxes_));
    return std::move(list_);
  }

 private:
  int boxes_;
  int ranks_;
  std::vector<int> list_;
  Origin last_;
};

// The last run of digits, as in "b3" and "m_pmap[3] =".
std::optional<Wide> number_in(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  if (const auto whole = parse_whole(text)) return whole;
  text = text.substr(0, text.find_last_of(digits) + 1);
  return parse_whole(text.substr(text.find_last_not_of(digits) + 1));
}

// DistributionMapping::writeOn: (N, N ranks, and ).
void read_counted(Scanner& scanner, int boxes, Owners& owners) {
  const std::int64_t count = scanner.whole("the number of boxes", 0, limits::partitions);
  if (count != boxes)
    scanner.fail(fmt::format("gives ranks for {} boxes, but the layout has {}", count, boxes));
  while (!scanner.at_end() && !scanner.take(')')) {
    const std::string_view rank = scanner.word();
    owners.add(rank, scanner.origin());
  }
  if (!scanner.at_end()) scanner.fail("there is more after the mapping's closing ')'");
}

void read_listed(Scanner& lines, Owners& owners) {
  for (bool started = false; !lines.at_end();) {
    const Origin origin = lines.origin();
    std::string_view line = lines.rest_of_line();
    line = trimmed(line.substr(0, line.find('#')));
    const std::size_t first = starts_with(line, "\"") && line.size() > 1 ? 1 : 0;
    const bool is_title =
        !contains(line, "=") && std::isalpha(static_cast<unsigned char>(line[first])) != 0;
    if ((is_title && !started) || line == "(DistributionMapping" || line == ")") continue;
    const std::size_t equals = line.find('=');  // m_pmap[0] = 3
    if (const auto box = number_in(line.substr(0, equals + 1)); box && *box != owners.count())
      throw InputError(origin, fmt::format("expected box {}; the boxes must be in order, from 0",
                                           owners.count()));
    line.remove_prefix(equals + 1);
    for (const std::string_view rank : detail::words_of(line, " \t,;\"[]"))
      owners.add(rank, origin);
    started = true;
  }
}

bool rises(const std::vector<Wide>& numbers) {
  return std::adjacent_find(numbers.begin(), numbers.end(), std::greater_equal<>()) ==
         numbers.end();
}

// Nothing unless the numbers are consecutive, in some order.
std::optional<std::vector<int>> sorted_by(const std::vector<Wide>& numbers,
                                          const std::vector<int>& owners) {
  const Wide first = *std::min_element(numbers.begin(), numbers.end());
  std::vector<int> ordered(owners.size(), -1);
  for (std::size_t row = 0; row < owners.size(); ++row) {
    const Wide box = numbers[row] - first;
    if (box >= static_cast<Wide>(owners.size()) || ordered[static_cast<std::size_t>(box)] >= 0)
      return std::nullopt;
    ordered[static_cast<std::size_t>(box)] = owners[row];
  }
  return ordered;
}

// Rows may have been sorted by rank. `numbers` are each column's, and empty for the ranks' own.
std::vector<int> in_box_order(const std::vector<int>& owners,
                              const std::vector<std::vector<Wide>>& numbers,
                              const detail::TextTable& table) {
  const auto heads_anything = [](std::string_view /*heading*/) { return true; };
  for (const auto heads : {heads_box_numbers, heads_row_numbers, +heads_anything}) {
    for (std::size_t column = 0; column < numbers.size(); ++column) {
      const std::string& heading = table.headings()[column];
      if (!heads(heading) || numbers[column].size() != owners.size() || owners.empty()) continue;
      const bool in_order = rises(numbers[column]);
      if (in_order && heads_box_numbers(heading)) return owners;
      if (in_order) continue;
      const std::optional<std::vector<int>> ordered = sorted_by(numbers[column], owners);
      if (heads == +heads_anything && !ordered) continue;
      if (heads != +heads_anything && ordered) return *ordered;
      throw InputError(
          table.header_origin(),
          ordered ? fmt::format("column {} may number the boxes; name it 'box' if it does, or else "
                                "add such a column",
                                excerpt(heading))
                  : fmt::format("the numbers under {} are out of order, and repeat or leave gaps",
                                excerpt(heading)));
    }
  }
  return owners;
}

std::vector<int> matched_by_bounds(const std::vector<int>& owners, const Layout& listed,
                                   const Layout& layout) {
  const auto key = [](const Partition& p) { return std::tuple(p.level, p.box.lo, p.box.hi); };
  std::multimap<std::tuple<int, Point, Point>, int> unmatched;
  for (int p = 0; p < layout.size(); ++p) unmatched.emplace(key(layout[p]), p);
  std::vector<int> ordered(owners.size());
  for (int row = 0; row < listed.size(); ++row) {
    const auto match = unmatched.find(key(listed[row]));
    if (match == unmatched.end())
      throw InputError(listed.origin(row), "this box is repeated, or is not one of the layout's");
    ordered[match->second] = owners[row];
    unmatched.erase(match);
  }
  return ordered;
}

}  // namespace

std::vector<int> parse_mapping(const Layout& layout, std::string_view text,
                               const std::string& source, int ranks) {
  const int boxes = layout.size();
  Owners owners(boxes, ranks);
  Scanner scanner(text, source);
  if (Scanner counted = scanner;
      counted.take('(') && std::isdigit(static_cast<unsigned char>(counted.peek())) != 0) {
    read_counted(counted, boxes, owners);
    return std::move(owners).all(source);
  }
  detail::TextTable table(text, {source, 1}, {1, is_mapping_column, is_mapping_header});
  const TextCells& headings = table.headings();
  // Under a title such as "rank of each box", a list may stand on one line.
  const bool fits = table.separator() == detail::any_blanks
                        ? table.first_row_width() == headings.size()
                        : table.first_row_width() <= headings.size();
  const bool is_table = is_mapping_header(headings) && fits && table.first_row_width() > 1;
  if (!is_table) {
    read_listed(scanner, owners);
    return std::move(owners).all(source);
  }

  const std::size_t rank_column =
      is_saved_list(headings)
          ? 1
          : std::find_if(headings.begin(), headings.end(), heads_ranks) - headings.begin();
  std::vector<std::vector<Wide>> numbers(headings.size());
  while (const std::optional<detail::TextRow> row = table.next()) {
    if (row->commented) continue;
    owners.add(row->cells[rank_column], row->origin);
    for (std::size_t column = 0; column < headings.size(); ++column)
      if (const auto number = number_in(row->cells[column]); number && column != rank_column)
        numbers[column].push_back(*number);
  }
  std::vector<int> listed = std::move(owners).all(source);
  if (detail::box_table_kind.is_header(headings))
    return matched_by_bounds(listed, read_box_table(scanner).layout, layout);
  return in_box_order(listed, numbers, table);
}

}  // namespace partita
