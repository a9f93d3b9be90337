#include "partitions/readers/mapping.hpp"

#include <fmt/format.h>

#include <map>

#include "partitions/readers/box_columns.hpp"
#include "partitions/readers/formats.hpp"
#include "partitions/whole_number.hpp"

namespace partita {
namespace {

using detail::TextCells;

bool is_one_of(std::string_view heading, const TextCells& names) {
  return std::count(names.begin(), names.end(), detail::plain_heading(heading)) > 0;
}

bool heads_ranks(std::string_view heading) {
  return is_one_of(heading, {"rank", "mpirank", "owner", "proc", "process", "pe"});
}

bool heads_box_numbers(std::string_view heading) {
  return is_one_of(heading,
                   {"box", "boxid", "block", "blockid", "gid", "id", "index", "partition"});
}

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
                       fmt::format("there are more ranks here than the layout's {} boxes", boxes_));
    list_.push_back(static_cast<int>(whole_within(rank, 0, ranks_ - 1, "a rank", origin)));
    last_ = origin;
  }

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
    const std::size_t first = detail::starts_with(line, "\"") && line.size() > 1 ? 1 : 0;
    const bool is_title =
        !detail::contains(line, "=") && std::isalpha(static_cast<unsigned char>(line[first])) != 0;
    if ((is_title && !started) || line == "(DistributionMapping" || line == ")") continue;
    line.remove_prefix(line.find('=') + 1);  // m_pmap[0] = 3
    for (const std::string_view rank : detail::words_of(line, " \t,;\"[]"))
      owners.add(rank, origin);
    started = true;
  }
}

// Rows may have been sorted by rank, so their numbers count, from 0 or from 1.
std::vector<int> in_box_order(const std::vector<int>& owners, const std::vector<Wide>& numbers,
                              const Origin& header) {
  if (std::adjacent_find(numbers.begin(), numbers.end(), std::greater_equal<>()) == numbers.end())
    return owners;
  const Wide first = *std::min_element(numbers.begin(), numbers.end());
  std::vector<int> ordered(owners.size(), -1);
  for (std::size_t row = 0; row < owners.size(); ++row) {
    const Wide box = numbers[row] - first;
    if (box >= static_cast<Wide>(owners.size()) || ordered[static_cast<std::size_t>(box)] >= 0)
      throw InputError(header, "the boxes' numbers are out of order, and repeat or leave gaps");
    ordered[static_cast<std::size_t>(box)] = owners[row];
  }
  return ordered;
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

std::vector<int> read_mapping(std::string_view text, const std::string& source, int boxes,
                              int ranks, const Layout* layout) {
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
  const bool is_table = fits && table.first_row_width() > 1;
  if (!is_table) {
    read_listed(scanner, owners);
    return std::move(owners).all(source);
  }

  const auto column_of = [&](auto heads) {
    return static_cast<std::size_t>(std::find_if(headings.begin(), headings.end(), heads) -
                                    headings.begin());
  };
  const std::size_t rank_column = is_saved_list(headings) ? 1 : column_of(heads_ranks);
  std::size_t number_column = column_of(heads_box_numbers);
  if (number_column == headings.size() && headings[0].empty()) number_column = 0;
  std::vector<Wide> numbers;
  while (const std::optional<detail::TextRow> row = table.next()) {
    if (row->commented) continue;
    owners.add(row->cells[rank_column], row->origin);
    if (number_column == headings.size()) continue;
    if (const auto number = parse_whole(row->cells[number_column])) numbers.push_back(*number);
  }
  std::vector<int> listed = std::move(owners).all(source);
  if (layout != nullptr && detail::box_table_kind.is_header(headings))
    return matched_by_bounds(listed, read_box_table(scanner).layout, *layout);
  if (numbers.size() < listed.size()) return listed;
  return in_box_order(listed, numbers, table.header_origin());
}

}  // namespace

std::vector<int> parse_mapping(std::string_view text, const std::string& source, int boxes,
                               int ranks) {
  return read_mapping(text, source, boxes, ranks, nullptr);
}

std::vector<int> detail::parse_mapping_of(const Layout& layout, std::string_view text,
                                          const std::string& source, int ranks) {
  return read_mapping(text, source, layout.size(), ranks, &layout);
}

}  // namespace partita
