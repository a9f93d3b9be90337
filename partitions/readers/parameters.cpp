#include "partitions/readers/parameters.hpp"

#include <fmt/format.h>

#include "partitions/text/text.hpp"

namespace partita::detail {

void Parameters::set(Parameter parameter) {
  Parameter& place = values_[parameter.key];
  place = std::move(parameter);
}

void Parameters::change(const DeckChange& change) {
  set({change.key, change.value, change.origin, true});
  changes_.push_back(change);
}

const Parameter* Parameters::find(const std::string& key) {
  looked_up_.insert(key);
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

}  // namespace partita::detail
