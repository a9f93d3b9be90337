#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace partita {

using Row = std::vector<std::string>;

// The first row is the header. `alignment` has '<' or '>' for each column. A column with nothing
// under its heading is left out.
void print_table(std::ostream& out, const std::vector<Row>& rows, const std::string& alignment);

// Prints `lead`, then `text` folded into lines that are indented as far as the lead reaches.
void print_paragraph(std::ostream& out, const std::string& lead, const std::string& text);

}  // namespace partita
