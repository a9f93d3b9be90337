// The named values of a deck or an inputs file, with the user's changes to them.
#pragma once

#include <map>
#include <set>

#include "partitions/readers/layout_file.hpp"

namespace partita::detail {

struct Parameter {
  std::string key;
  std::string value;
  Origin origin;
  bool changed = false;  // by the user, and so not subject to the code's own way of reading

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(origin, key + " " + cause);
  }
};

class Parameters {
 public:
  // A repeated key takes its last value.
  void set(Parameter parameter);
  void change(const DeckChange& change);

  const Parameter* find(const std::string& key);  // or null

  // The keys that start so, in alphabetical order.
  std::vector<std::string> keys_from(const std::string& start) const;

  // Throws InputError for a change that nothing looked up, since it would pass for one that worked.
  void require_changes_used() const;

 private:
  std::map<std::string, Parameter> values_;
  std::vector<DeckChange> changes_;
  std::set<std::string> looked_up_;
};

}  // namespace partita::detail
