#include "partitions/readers/mapping.hpp"

#include <fmt/format.h>

#include "partitions/readers/scanner.hpp"

namespace partita {

std::vector<int> parse_mapping(std::string_view text, const std::string& source, int boxes,
                               int ranks) {
  std::vector<int> owners;
  Scanner lines(text, source);
  while (!lines.at_end()) {
    const Origin origin = lines.origin();
    std::string_view line = lines.rest_of_line();
    line = trimmed(line.substr(0, line.find('#')));
    const bool is_title = line.find('=') == std::string_view::npos &&
                          std::isalpha(static_cast<unsigned char>(line[0])) != 0;
    if ((is_title && owners.empty()) || line == "(DistributionMapping" || line == ")") continue;
    line.remove_prefix(line.find('=') + 1);  // m_pmap[0] = 3
    while (!line.empty()) {
      const std::string_view field = line.substr(0, line.find_first_of(" \t,;"));
      line.remove_prefix(std::min(line.size(), field.size() + 1));
      if (field.empty()) continue;
      if (static_cast<int>(owners.size()) == boxes)
        throw InputError(
            origin, fmt::format("there are more ranks here than the layout's {} boxes", boxes));
      owners.push_back(static_cast<int>(whole_within(field, 0, ranks - 1, "a rank", origin)));
    }
  }
  if (static_cast<int>(owners.size()) < boxes)
    lines.fail(
        fmt::format("gives ranks for {} boxes, but the layout has {}", owners.size(), boxes));
  return owners;
}

}  // namespace partita
