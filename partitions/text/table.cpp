#include "partitions/text/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

namespace partita::detail {
namespace {

// Headings with single spaces in them, in a table that is aligned with more.
TextCells split_at_wide_gaps(std::string_view line) {
  TextCells cells;
  for (line = trimmed(line); !line.empty();) {
    const std::string_view cell = line.substr(0, std::min(line.find("  "), line.find('\t')));
    cells.emplace_back(cell);
    line = trimmed(line.substr(cell.size()));
  }
  return cells;
}

TextCells without_empty_cells(TextCells cells) {
  cells.erase(std::remove(cells.begin(), cells.end(), ""), cells.end());
  return cells;
}

// A header is often typed by hand, as numpy's is, so it need not have the rows' separator.
std::vector<TextCells> ways_to_split(const TextRow& row) {
  std::vector<TextCells> ways{row.cells};
  const std::size_t colon = row.commented ? row.text.find(':') : std::string_view::npos;
  const std::string_view names = row.text.substr(colon + 1);  // as in "# columns: a b (inclusive)"
  for (const std::string_view text :
       {row.text, names, names.substr(0, row.commented ? names.rfind('(') : names.size())}) {
    for (const char separator : cell_separators) ways.push_back(split_line(text, separator));
    ways.push_back(split_at_wide_gaps(text));
  }
  return ways;
}

// As in "# inclusive lo hi corners", which is no header.
bool is_ordinary_word(const std::string& heading) {
  const TextCells words{"lo",      "hi",  "low",   "high",  "lower", "upper",
                        "min",     "max", "level", "cost",  "rank",  "owner",
                        "process", "box", "boxes", "block", "grid"};
  return std::count(words.begin(), words.end(), plain_heading(heading)) > 0;
}

// As in "# domain: xlo 0 xhi 63", "# lo_i <= hi_i" and "# rank per box".
bool is_prose(const TextRow& row) {
  const std::vector<std::string_view> words = words_of(row.text, " \t,;|");
  const auto is_no_heading = [](std::string_view word) {
    return is_number(word) || word == "and" || word == "each" || word == "per" || word == "the";
  };
  return row.commented &&
         (contains(row.text, "=") || std::any_of(words.begin(), words.end(), is_no_heading));
}

bool is_mostly_numbers(TextCells cells, std::size_t least) {
  drop_note(cells, 0);
  const std::size_t numbers = count_numbers(cells);
  return numbers >= least && 2 * numbers > without_empty_cells(cells).size();
}

std::size_t width_before_note(TextCells cells) {
  const auto has_note = [](const std::string& cell) {
    return contains(cell, "#") && (cell[0] == '#' || is_number(cell));
  };
  drop_note(cells, std::find_if(cells.begin() + 1, cells.end(), has_note) - cells.begin());
  return cells.size();
}

}  // namespace

std::string plain_heading(std::string_view heading) {
  std::string name = lower_case(heading);
  const auto is_mark = [](unsigned char c) { return std::isalnum(c) == 0; };
  name.erase(std::remove_if(name.begin(), name.end(), is_mark), name.end());
  return name;
}

TextTable::TextTable(std::string_view text, const Origin& start, const Kind& kind)
    : rows_(text, start, separator_of(text, kind.least_numbers)) {
  std::optional<TextRow> header;
  std::optional<TextRow> first;
  RowReader below_header = rows_;
  for (RowReader ahead = rows_; !first;) {
    rows_ = ahead;
    std::optional<TextRow> row = ahead.next();
    if (!row) break;
    if (is_prose(*row)) continue;
    const bool is_data =
        !row->commented && (header ? count_numbers(row->cells) >= kind.least_numbers
                                   : is_mostly_numbers(row->cells, kind.least_numbers));
    const bool may_be_header = !header || header->commented || (!row->commented && !is_data);
    if (may_be_header && !headings_in(*row, kind).empty()) {
      header = std::move(row);
      below_header = ahead;
    } else if (is_data) {
      first = std::move(row);
    } else {
      titles_.push_back(std::move(*row));
    }
  }
  if (first)
    width_ = first_row_width_ = named_width_ = least_cells_ = width_before_note(first->cells);
  if (header) headings_ = headings_in(*header, kind);  // now with the rows' width in view
  if (headings_.empty()) return;
  rows_ = below_header;
  header_origin_ = header->origin;
  measure_header(kind);
  if (first) fit_header_to(*first, *header);
  width_ = headings_.size();
}

// Of the ways to split the row that make it a header, the one that knows the most columns. After
// that, the rows' own separator counts, and then their width.
TextCells TextTable::headings_in(const TextRow& row, const Kind& kind) const {
  TextCells best;
  std::tuple<bool, std::size_t, bool, bool> best_score{};
  for (TextCells& way : ways_to_split(row)) {
    if (!kind.is_header(way)) continue;
    TextCells known;
    std::copy_if(way.begin(), way.end(), std::back_inserter(known), kind.is_known);
    if (row.commented && std::all_of(known.begin(), known.end(), is_ordinary_word) &&
        (3 * known.size() < 2 * way.size() || (width_ > 0 && way.size() != width_)))
      continue;
    const bool distinct = std::set(known.begin(), known.end()).size() == known.size();
    const std::tuple score{distinct, known.size(), separator() != any_blanks && way == row.cells,
                           way.size() == width_};
    if (!best.empty() && score <= best_score) continue;
    best_score = score;
    best = std::move(way);
  }
  return best;
}

void TextTable::measure_header(const Kind& kind) {
  least_cells_ =
      headings_.rend() - std::find_if(headings_.rbegin(), headings_.rend(), kind.is_known);
  TextCells named = headings_;
  drop_note(named, std::max<std::size_t>(least_cells_, 1) - 1);
  named_width_ = std::max<std::size_t>(named.size(), 1);
  // Empty cells at the end stay, as columns with no heading; a note does not.
  if (without_empty_cells(named) != without_empty_cells(headings_)) headings_ = std::move(named);
}

void TextTable::fit_header_to(const TextRow& first, const TextRow& header) {
  if (header.commented && named_width_ != first_row_width_ &&
      headings_.size() != first.cells.size())
    throw InputError(header_origin_,
                     fmt::format("this comment names {} columns, but the rows have {}; name each "
                                 "column and nothing else, or remove the comment",
                                 named_width_, first_row_width_));
  // R writes no heading over its row names, which it quotes; pandas indents the header past its
  // own.
  const bool has_row_names =
      starts_with(trimmed(first.text), "\"") ||
      (separator() == any_blanks && header.text.find_first_not_of(blanks) >=
                                        first.text.find(first.cells[0]) + first.cells[0].size());
  if (has_row_names && first.cells.size() == headings_.size() + 1 &&
      first_row_width_ > named_width_) {
    headings_.emplace(headings_.begin());
    ++named_width_;
    ++least_cells_;
  }
  // Between blanks, an empty cell leaves no trace: only closing text may be missing.
  if (separator() != any_blanks) return;
  for (std::size_t n = least_cells_; n < std::min(headings_.size(), first.cells.size()); ++n)
    if (is_number(first.cells[n])) least_cells_ = n + 1;
}

// People align a table with runs of tabs; programs write the same number in every row.
void TextTable::realign_tabs(TextCells& cells) const {
  const bool under_index = headings_[0].empty() && !cells[0].empty();
  if (under_index || cells.size() == width_) return;
  const TextCells filled = without_empty_cells(cells);
  if (filled.size() != without_empty_cells(headings_).size()) return;
  cells.assign(width_, "");
  auto cell = filled.begin();
  for (std::size_t n = 0; n < width_; ++n)
    if (!headings_[n].empty()) cells[n] = *cell++;
}

std::optional<TextRow> TextTable::next() {
  std::optional<TextRow> row = rows_.next();
  if (!row || row->commented) return row;
  TextCells& cells = row->cells;
  if (separator() == '\t' && !headings_.empty()) realign_tabs(cells);
  const std::size_t padded = cells.size();
  if (least_cells_ == named_width_ && padded >= named_width_)
    refuse_spreadsheet_error(cells[named_width_ - 1], row->origin);
  drop_note(cells, named_width_ - 1);
  if (cells.size() > width_ || (separator() == any_blanks ? cells.size() : padded) < least_cells_)
    throw InputError(row->origin, fmt::format("this row has {} columns, but the table has {}",
                                              cells.size(), named_width_));
  cells.resize(width_);
  return row;
}

}  // namespace partita::detail
