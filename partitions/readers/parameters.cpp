#include "partitions/readers/parameters.hpp"

#include <fmt/format.h>

#include "partitions/text/text.hpp"

namespace partita::detail {

void Parameter::refuse(const std::string& cause) const {
  fail(changed ? cause
               : fmt::format("{}{} Give what is meant with {}", cause,
                             cause.back() == '?' ? "" : ".", set_option(key)));
}

std::string set_option(const std::string& key, const std::string& value) {
  return fmt::format("--set '{}{}={}'", is_deck_key(key) ? "" : "layout.deck.", key, value);
}

void Parameters::set(Parameter parameter) {
  parameter.position = ++definitions_;
  Parameter& place = values_[parameter.key];
  place = std::move(parameter);
}

void Parameters::change(const DeckChange& change) {
  set({change.key, change.value, change.origin, true});
  changes_.push_back(change);
}

const Parameter* Parameters::find(const std::string& key) {
  looked_up_.insert(key);
  const Parameter* found = peek(key);
  if (found != nullptr && !found->doubt.empty()) found->refuse(found->doubt);
  return found;
}

const Parameter* Parameters::peek(const std::string& key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? nullptr : &found->second;
}

std::vector<std::string> Parameters::keys_from(const std::string& start) const {
  std::vector<std::string> keys;
  for (auto at = values_.lower_bound(start); at != values_.end() && starts_with(at->first, start);
       ++at)
    keys.push_back(at->first);
  return keys;
}

void Parameters::require_changes_used() const {
  for (const DeckChange& change : changes_)
    if (looked_up_.count(change.key) == 0)
      throw InputError(change.origin,
                       fmt::format("{} has no effect on this mesh; {}", excerpt(change.key),
                                   suggestion(change.key, {looked_up_.begin(), looked_up_.end()})));
}

std::string included_text(const Parameter& definition, const std::filesystem::path& included,
                          std::vector<std::filesystem::path>& files) {
  constexpr std::size_t most_includes = 64;
  if (files.size() == most_includes) definition.fail("includes files without end");
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(included, ignored))
    definition.fail(fmt::format("names '{}', which is not a file", included.string()));
  files.push_back(included);
  return read_text(included, 1);
}

std::string_view unquoted(std::string_view text) {
  const bool is_quoted = text.size() > 1 && text.front() == '"' && text.back() == '"';
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace partita::detail
