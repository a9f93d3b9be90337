// Splits text into rows of cells, by the CSV rules or at blanks.
#pragma once

#include "partitions/text/text.hpp"

namespace partita::detail {

using TextCells = std::vector<std::string>;

constexpr char any_blanks = ' ';  // as a separator

// In the order in which they are preferred.
constexpr std::string_view cell_separators = ";|\t, ";

struct TextRow {
  Origin origin;
  std::string_view text;  // its first line, after any opening #
  bool commented = false;
  TextCells cells;
};

class RowReader {
 public:
  RowReader(std::string_view text, Origin start, char separator)
      : rest_(text), origin_(std::move(start)), separator_(separator) {}

  // Skips rows that hold nothing. Throws InputError if a quotation is left open.
  std::optional<TextRow> next();

  char separator() const { return separator_; }

 private:
  TextCells cells_spanning_lines(std::string_view first_line, const Origin& origin);

  std::string_view rest_;
  Origin origin_;
  char separator_;
};

// Empty if a quotation is left open.
TextCells split_line(std::string_view line, char separator);

// Drops a closing "# note" that starts in cell `from` or later, and empty cells at the end.
void drop_note(TextCells& cells, std::size_t from);

// With a decimal point or a decimal comma, and perhaps a note after it.
bool is_number(std::string_view cell);
std::size_t count_numbers(const TextCells& cells);

// The separator under which most rows hold at least this many numbers.
char separator_of(std::string_view text, std::size_t least_numbers);

}  // namespace partita::detail
