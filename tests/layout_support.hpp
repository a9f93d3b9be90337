// What the tests of the readers share.
#pragma once

#include <regex>

#include "partitions/readers/layout_file.hpp"
#include "tests/support.hpp"

namespace partita::test {

using LevelBoxes = std::vector<std::pair<int, Box>>;

inline LevelBoxes boxes_of(const Layout& layout) {
  LevelBoxes boxes;
  for (const Partition& partition : layout.partitions())
    boxes.emplace_back(partition.level, partition.box);
  return boxes;
}

inline ReadOptions with_ratios(const std::vector<int>& ratios) {
  ReadOptions options;
  for (const int ratio : ratios) options.ratios.list.push_back({ratio, ratio, ratio});
  return options;
}

inline LevelBoxes parse(const std::string& text, const std::vector<int>& ratios = {}) {
  return boxes_of(parse_layout(text, "f", with_ratios(ratios)).layout);
}

template <class Work>
std::string error_from(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

inline std::string error_in(const std::string& text) {
  return error_from([&] { parse(text); });
}

inline std::vector<std::int64_t> boxes_on_each_level(const Layout& layout) {
  std::vector<std::int64_t> counts;
  for (const Level& level : layout.levels()) counts.push_back(level.boxes);
  return counts;
}

inline std::string replaced(const std::string& text, const char* pattern, const char* by) {
  return std::regex_replace(text, std::regex(pattern), by);
}

// As Windows, an old Mac and a careless editor would save it.
inline std::vector<std::string> resaved(const std::string& text) {
  return {"\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"),
          replaced(text, "\n", " \t\n") + "\n\n", text.substr(0, text.find_last_not_of('\n') + 1)};
}

// A file that a real code wrote; see tests/data/README.md.
inline std::string fixture(const std::string& name) { return "tests/data/" + name; }

}  // namespace partita::test
