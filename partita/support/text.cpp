#include "partita/support/text.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace partita::detail {
namespace {

std::string with_decimals(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

}  // namespace

std::string three_digits(double value) {
  return with_decimals(value, value >= 99.95 || value == 0 ? 0
                              : value >= 9.995             ? 1
                              : value >= 0.9995            ? 2
                                                           : 3);
}

std::string percent(double share) { return with_decimals(100 * share, 0) + "%"; }

std::string as_seconds(double seconds) { return scaled(seconds * 1e9, {"ns", "us", "ms", "s"}); }

std::string scaled(double value, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  return three_digits(value) + " " + *unit;
}

std::string tile_text(const std::vector<int>& sides) {
  std::string text;
  for (const int side : sides) text.append(text.empty() ? "" : "x").append(std::to_string(side));
  return text;
}

void print_table(std::ostream& out, const std::vector<TableRow>& rows,
                 const std::string& alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
    const bool header = row + 1 == rows.rend();
    for (std::size_t column = 0; column < row->size(); ++column)
      if (!header || widths[column] > 0)
        widths[column] = std::max(widths[column], (*row)[column].size());
  }
  for (const TableRow& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (widths[column] == 0) continue;
      const std::string padding(widths[column] - row[column].size(), ' ');
      line += "  " + (alignment[column] == '<' ? row[column] + padding : padding + row[column]);
    }
    out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  }
}

void print_paragraph(std::ostream& out, const std::string& lead, const std::string& text) {
  constexpr std::size_t width = 100;
  std::string line = lead;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (line.size() > lead.size() && line.size() + 1 + word.size() > width) {
      out << line << '\n';
      line.assign(lead.size(), ' ');
    }
    line += (line.size() > lead.size() ? " " : "") + word;
  }
  out << line << '\n';
}

}  // namespace partita::detail
