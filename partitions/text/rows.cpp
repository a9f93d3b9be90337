#include "partitions/text/rows.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "partitions/whole_number.hpp"

namespace partita::detail {
namespace {

// One row by the CSV rules. Empty if a quotation is left open or, if `strict`, a mark is astray.
TextCells split_at(char separator, std::string_view row, bool strict) {
  const auto after_blanks = [&](std::size_t at) {
    return std::min(row.find_first_not_of(separator == '\t' ? " " : " \t", at), row.size());
  };
  const auto holds = [&](std::size_t at, char c) { return at < row.size() && row[at] == c; };
  const auto ends_cell = [&](std::size_t at) { return at == row.size() || row[at] == separator; };
  TextCells cells;
  for (std::size_t at = 0; at <= row.size(); at = after_blanks(at) + 1) {
    at = after_blanks(at);
    const bool is_quoted = holds(at, '"');
    std::string cell;
    for (at += is_quoted ? 1 : 0; is_quoted || !ends_cell(at); ++at) {
      if (at == row.size()) return {};
      if (is_quoted && row[at] == '"' && ends_cell(after_blanks(at + 1))) break;
      cell += row[at];
      if (row[at] != '"') continue;
      const bool is_doubled = is_quoted && holds(at + 1, '"');
      if (strict && !is_doubled) return {};
      at += is_doubled ? 1 : 0;
    }
    at += is_quoted ? 1 : 0;
    cells.emplace_back(trimmed(cell));
  }
  return cells;
}

TextCells split_at_blanks(std::string_view line) {
  if (!contains(line, "\"")) {
    const std::vector<std::string_view> words = words_of(line);
    return {words.begin(), words.end()};
  }
  TextCells cells;
  std::istringstream stream{std::string(line)};
  for (std::string cell; !(stream >> std::ws).eof(); cells.emplace_back(trimmed(cell)))
    if (!(stream >> std::quoted(cell))) return {};
  return cells;
}

// A spreadsheet's padding, or the rule under a Markdown table's header.
bool holds_nothing(std::string_view line) {
  const bool is_rule = contains(line, "---") || contains(line, "===");
  return line.find_first_not_of(is_rule ? " \t|:+=-" : " \t\v\f,;|\"") == std::string_view::npos;
}

bool holds_several_numbers(const std::string& cell) {
  const TextCells words = split_at_blanks(cell);
  return words.size() > 1 && count_numbers(words) == words.size();
}

bool looks_like_data(TextCells cells, char separator, std::size_t least_numbers) {
  if (separator == '\t' && std::any_of(cells.begin(), cells.end(), holds_several_numbers))
    return false;
  if (separator == any_blanks) drop_note(cells, 0);
  const std::size_t numbers = count_numbers(cells);
  // Blanks also split a title, such as "run 12 at step 400".
  if (separator == any_blanks && 2 * numbers < cells.size()) return false;
  return cells.size() > 1 && numbers >= least_numbers;
}

int rows_of_data(std::string_view text, char separator, std::size_t least_numbers) {
  constexpr int sample_size = 200;
  int found = 0;
  RowReader rows(text, {}, separator);
  try {
    for (int seen = 0; seen < sample_size;) {
      const std::optional<TextRow> row = rows.next();
      if (!row) break;
      if (row->commented) continue;
      ++seen;
      found += looks_like_data(row->cells, separator, least_numbers) ? 1 : 0;
    }
  } catch (const InputError&) {  // it may be the separator's fault; if not, the reader will say
  }
  return found;
}

}  // namespace

TextCells split_line(std::string_view line, char separator) {
  return separator == any_blanks ? split_at_blanks(line) : split_at(separator, line, false);
}

std::optional<TextRow> RowReader::next() {
  for (; !rest_.empty(); ++origin_.line) {
    TextRow row{origin_, take_line(rest_), false, {}};
    if (starts_with(trimmed(row.text), "#")) {
      refuse_spreadsheet_error(trimmed(row.text), origin_);
      row.commented = true;
      row.text.remove_prefix(row.text.find('#') + 1);
    }
    if (holds_nothing(row.text)) continue;
    row.cells = split_line(row.text, separator_);
    if (row.cells.empty() && !row.commented) row.cells = cells_spanning_lines(row.text, row.origin);
    ++origin_.line;
    return row;
  }
  return std::nullopt;
}

// Strict, because a stray quotation mark would swallow whole rows.
TextCells RowReader::cells_spanning_lines(std::string_view first_line, const Origin& origin) {
  const auto has_odd_marks = [](std::string_view line) {
    return std::count(line.begin(), line.end(), '"') % 2 == 1;
  };
  std::string row(first_line);
  for (bool is_open = has_odd_marks(row); is_open && !rest_.empty(); ++origin_.line) {
    const std::string_view line = take_line(rest_);
    row.append("\n").append(line);
    is_open = !has_odd_marks(line);
  }
  TextCells cells = separator_ == any_blanks ? TextCells() : split_at(separator_, row, true);
  if (cells.empty())
    throw InputError(origin, "a quotation mark in this row is not closed at the end of its cell");
  return cells;
}

void drop_note(TextCells& cells, std::size_t from) {
  for (std::size_t n = from; n < cells.size(); ++n) {
    const std::size_t mark = cells[n].find('#');
    if (mark == std::string::npos) continue;
    cells[n] = std::string(trimmed(std::string_view(cells[n]).substr(0, mark)));
    cells.resize(n + 1);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

bool is_number(std::string_view cell) {
  std::string text(trimmed(cell.substr(0, cell.find('#'))));
  if (text.empty() || text.front() == ',' || text.back() == ',') return false;
  std::replace(text.begin(), text.end(), ',', '.');
  return parse_whole(text) || parse_real(text);
}

std::size_t count_numbers(const TextCells& cells) {
  return std::count_if(cells.begin(), cells.end(), is_number);
}

char separator_of(std::string_view text, std::size_t least_numbers) {
  // With no row of data, any separator that splits the header gives a better message.
  for (const std::size_t numbers : {least_numbers, std::size_t{0}}) {
    char best = any_blanks;
    int most = 0;
    for (const char separator : cell_separators) {
      const int rows = rows_of_data(text, separator, numbers);
      if (rows > most) best = separator;
      most = std::max(most, rows);
    }
    if (most > 0) return best;
  }
  return any_blanks;
}

}  // namespace partita::detail
