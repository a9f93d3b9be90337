#include "partitions/readers/deck.hpp"

#include <fmt/format.h>

#include <charconv>

#include "partitions/text/text.hpp"

namespace partita::detail {
namespace {

// The start of the text that reads as such a number, which may be empty.
template <class Number>
std::string_view leading(std::string_view text) {
  text = trimmed(text);
  if (starts_with(text, "+")) text.remove_prefix(1);
  Number number{};
  return text.substr(
      0, std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
}

}  // namespace

Deck::Deck(std::string_view text, const std::string& source) : source_(source) {
  std::string section;
  Parameter current;
  bool continued = false;
  for (int number = 1; !text.empty(); ++number) {
    std::string line(take_line(text));
    line.erase(std::remove(line.begin(), line.end(), '\t'), line.end());
    std::string_view item = trimmed(std::string_view(line).substr(0, line.find('#')));
    if (item.empty()) continue;
    if (starts_with(item, "<par_end>")) break;
    if (item[0] == '<') {
      if (!contains(item, ">"))
        throw InputError({source, number}, "this section's name lacks its '>'");
      section = trimmed(item.substr(1, item.find('>') - 1));
      section_lines_.emplace(section, number);
      continued = false;
      continue;
    }
    const bool continues = item.back() == '&';
    if (continues) item = trimmed(item.substr(0, item.size() - 1));
    if (!continued) {
      const std::size_t equals = item.find('=');
      if (equals == std::string_view::npos) continue;
      current = {
          section + '/' + std::string(trimmed(item.substr(0, equals))), "", {source, number}};
      item = trimmed(item.substr(equals + 1));
    }
    current.value += item;
    parameters_.set(current);
    continued = continues;
  }
}

std::vector<std::string> Deck::sections_from(const std::string& start) const {
  std::set<std::string> sections;
  for (const std::string& key : parameters_.keys_from(start))
    if (const std::size_t slash = key.rfind('/'); slash >= start.size())
      sections.insert(key.substr(0, slash));
  return {sections.begin(), sections.end()};
}

const Parameter& Deck::required(const std::string& section, const std::string& key) {
  if (const Parameter* found = parameters_.find(section + '/' + key)) return *found;
  throw InputError({source_, section_lines_[section]},
                   fmt::format("<{}> needs the key '{}'", section, key));
}

std::string Deck::word(const std::string& key, const std::string& fallback) {
  const Parameter* found = parameters_.find(key);
  return found != nullptr ? found->value : fallback;
}

bool Deck::flag(const std::string& key) {
  const std::string value = lower_case(word(key));
  return value == "true" || value == "1";
}

std::int64_t leading_whole(const Parameter& parameter, std::int64_t least, std::int64_t most) {
  const std::string_view digits = leading<std::int64_t>(parameter.value);
  return whole_within(digits.empty() || parameter.changed ? parameter.value : digits, least, most,
                      parameter.key, parameter.origin);
}

std::optional<double> leading_real(const Parameter& parameter) {
  return parse_real(leading<double>(parameter.value));
}

}  // namespace partita::detail
