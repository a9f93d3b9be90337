#include "partitions/readers/deck.hpp"

#include <fmt/format.h>

#include "partitions/readers/formula.hpp"
#include "partitions/text/text.hpp"
#include "partitions/whole_number.hpp"

namespace partita::detail {
namespace {

// The codes read a number and ignore what follows it, which is safe only if that is a remark.
std::string_view without_remark(std::string_view value) {
  const std::string_view first = value.substr(0, value.find(' '));
  const std::string_view remark = trimmed(value.substr(first.size()));
  const bool goes_on = !remark.empty() && contains("+-*/^%.,<>=?&|!", remark.substr(0, 1));
  return goes_on ? value : first;
}

std::string as_section(std::string dotted) {
  std::replace(dotted.begin(), dotted.end(), '.', '/');
  return dotted;
}

}  // namespace

Deck::Deck(std::string_view text, const std::string& source) : source_(source) {
  add(text, source);
  if (first_loop_ && reads_formulas())
    throw InputError(*first_loop_,
                     "a loop, a branch or a class could change the mesh, and is not followed; "
                     "write it out, or give an HDF5 output");
}

void Deck::add(std::string_view text, const std::string& source) {
  Parameter current;
  bool continued = false;
  for (int number = 1; !text.empty(); ++number) {
    std::string line(take_line(text));
    line.erase(std::remove(line.begin(), line.end(), '\t'), line.end());
    has_formula_syntax_ |= sections_.empty() && contains(lower_case(line), "use rummy");
    std::string_view item = trimmed(std::string_view(line).substr(0, line.find('#')));
    if (item.empty()) continue;
    if (starts_with(item, "<par_end>")) break;
    if (item[0] == '<') {
      open_section(item, {source, number});
      continued = false;
      continue;
    }
    const bool continues = item.back() == '&';
    if (continues) item = trimmed(item.substr(0, item.size() - 1));
    if (!continued) {
      take_statement(item, {source, number});
      const std::size_t equals = item.find('=');
      if (equals == std::string_view::npos) continue;
      current = {key_for(trimmed(item.substr(0, equals))), "", {source, number}};
      item = trimmed(item.substr(equals + 1));
    }
    has_formula_syntax_ |= section_.empty() || item.find_first_of("*\"[^|") != std::string::npos;
    current.value += item;
    parameters_.set(current);
    continued = continues;
  }
}

void Deck::open_section(std::string_view header, const Origin& origin) {
  if (!contains(header, ">")) throw InputError(origin, "this section's name lacks its '>'");
  section_ = trimmed(header.substr(1, header.find('>') - 1));
  if (starts_with(section_, "../")) {
    section_ = parent_ + section_.substr(2);
    has_formula_syntax_ = true;
  } else {
    parent_ = section_;
  }
  sections_.emplace(section_, origin);
}

// Follows an include, and notes a loop, a branch or a class. Only Parthenon's newer parser has any.
void Deck::take_statement(std::string_view line, const Origin& origin) {
  const std::string_view first = line.substr(0, line.find_first_of(" (\""));
  if (first == "include" && line.back() == '"' && !contains(line, "=")) {
    has_formula_syntax_ = true;
    const auto folder = std::filesystem::path(origin.source).parent_path();
    const std::string text = included_text(
        {"include", "", origin}, folder / unquoted(trimmed(line.substr(first.size()))), files_);
    return add(text, files_.back().string());
  }
  for (const std::string_view keyword : {"for", "while", "if", "fn", "class", "setattr"}) {
    if (first != keyword || line.find_first_of("{(") == std::string_view::npos) continue;
    if (line.back() != '{' && keyword != "setattr") continue;
    has_formula_syntax_ = true;
    if (!first_loop_) first_loop_ = origin;
  }
}

// In Parthenon's newer parser, parthenon.mesh.nx1 is nx1 in <parthenon/mesh>, and opens that
// section for the keys below it.
std::string Deck::key_for(std::string_view name) {
  if (starts_with(name, "parthenon.")) {
    has_formula_syntax_ = true;
    section_ = as_section(std::string(name.substr(0, name.rfind('.'))));
    name.remove_prefix(section_.size() + 1);
  }
  return section_ + '/' + std::string(name);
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
  const auto header = sections_.find(section);
  throw InputError(header != sections_.end() ? header->second : Origin{source_},
                   fmt::format("<{}> needs the key '{}'; give it with {}", section, key,
                               set_option(section + '/' + key)));
}

// Parthenon turns to its newer parser if anything in the deck needs it.
bool Deck::reads_formulas() const {
  return has_formula_syntax_ && parameters_.has_keys_from("parthenon/");
}

// Values are worked out from the top down, so a name that is defined again later is not followed.
const Parameter* Deck::named_in(const Parameter& parameter, const std::string& name) {
  const Parameter* named = nullptr;
  if (contains(name, ".")) {
    named = parameters_.find(as_section(name));
  } else {
    named = parameters_.find(parameter.key.substr(0, parameter.key.rfind('/') + 1) + name);
    if (named == nullptr || named == &parameter) named = parameters_.find('/' + name);
  }
  const bool is_earlier =
      named != nullptr && (named->changed || named->position < parameter.position);
  return is_earlier ? named : nullptr;
}

std::optional<double> Deck::number(const Parameter& parameter, int& lookups) {
  constexpr int most_lookups = 100;
  const std::string_view value = parameter.value;
  if (const auto plain = parse_real(parameter.changed ? value : without_remark(value)))
    return plain;
  if (!reads_formulas() || ++lookups > most_lookups) return std::nullopt;
  if (first_formula_ == nullptr) first_formula_ = &parameter;
  return evaluate(value, Arithmetic::parthenon, [&](const std::string& name) {
    const Parameter* named = named_in(parameter, name);
    return named != nullptr ? number(*named, lookups) : std::nullopt;
  });
}

std::int64_t Deck::whole(const Parameter& parameter, std::int64_t least, std::int64_t most) {
  std::string text(parameter.changed ? parameter.value : without_remark(parameter.value));
  // Through atoi, 1e2 would be 1.
  const bool is_plain = parameter.changed || text.find_first_of("eE_") == std::string::npos;
  if (!is_plain || !parse_whole(text)) {
    int lookups = 0;
    const auto value = reads_formulas() ? number(parameter, lookups) : std::nullopt;
    if (!value || !parse_whole(text = fmt::format("{}", *value)))
      parameter.refuse("must be a whole number, not " + excerpt(parameter.value));
  }
  return whole_within(text, least, most, parameter.key, parameter.origin);
}

double Deck::real(const Parameter& parameter) {
  int lookups = 0;
  const std::optional<double> value = number(parameter, lookups);
  if (!value) parameter.refuse("must be a number, not " + excerpt(parameter.value));
  return *value;
}

double Deck::real_or(const std::string& key, double fallback) {
  const Parameter* found = parameters_.find(key);
  return found != nullptr ? real(*found) : fallback;
}

std::string Deck::word(const Parameter& parameter) {
  if (!reads_formulas()) return parameter.value;
  const Parameter* named = named_in(parameter, parameter.value);
  const std::string_view text = unquoted((named != nullptr ? *named : parameter).value);
  if (text != parameter.value && first_formula_ == nullptr) first_formula_ = &parameter;
  return std::string(text);
}

std::string Deck::word(const std::string& key, const std::string& fallback) {
  const Parameter* found = parameters_.find(key);
  return found != nullptr ? word(*found) : fallback;
}

bool Deck::flag(const std::string& key) {
  const std::string value = lower_case(word(key, "false"));
  if (value != "true" && value != "1" && value != "false" && value != "0")
    parameters_.find(key)->refuse("must be true or false, not " + excerpt(value));
  return value == "true" || value == "1";
}

}  // namespace partita::detail
