// Numbers and tables as people read them.
#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace partita::detail {

std::string three_digits(double value);  // 0.987, 12.3, 4560
std::string percent(double share);       // 12%
std::string as_seconds(double seconds);  // 3.80 us

// In the first of `units`, each a thousand times the one before, that leaves three digits.
std::string scaled(double value, std::initializer_list<const char*> units);

std::string tile_text(const std::vector<int>& sides);  // 16x2x2

using TableRow = std::vector<std::string>;

// The first row is the header. `alignment` has '<' or '>' for each column. A column with nothing
// under its heading is left out.
void print_table(std::ostream& out, const std::vector<TableRow>& rows,
                 const std::string& alignment);

// Prints `lead`, then `text` folded into lines that are indented as far as the lead reaches.
void print_paragraph(std::ostream& out, const std::string& lead, const std::string& text);

}  // namespace partita::detail
