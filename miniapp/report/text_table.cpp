#include "miniapp/report/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace partita {

void print_table(std::ostream& out, const std::vector<Row>& rows, const std::string& alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
    const bool header = row + 1 == rows.rend();
    for (std::size_t column = 0; column < row->size(); ++column)
      if (!header || widths[column] > 0)
        widths[column] = std::max(widths[column], (*row)[column].size());
  }
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (widths[column] == 0) continue;
      line += alignment[column] == '<' ? fmt::format("  {:<{}}", row[column], widths[column])
                                       : fmt::format("  {:>{}}", row[column], widths[column]);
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

}  // namespace partita
