// The named values of a deck or an inputs file, with the user's changes to them.
//
// Their readers share one rule: whatever could change the mesh is either understood, or refused
// with its line and the --set that gets past it.
#pragma once

#include <map>
#include <set>

#include "partitions/readers/layout_file.hpp"

namespace partita::detail {

struct Parameter {
  std::string key;
  std::string value;
  Origin origin;
  bool changed = false;    // by the user, and so not subject to the code's own way of reading
  std::string doubt = {};  // why the code may not see it, if it may not
  int position = 0;        // among all definitions

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(origin, key + " " + cause);
  }

  // Also says how to give the value that is meant.
  [[noreturn]] void refuse(const std::string& cause) const;
};

// As the user would type it: --set 'meshblock/nx1=16'.
std::string set_option(const std::string& key, const std::string& value = "...");

class Parameters {
 public:
  // A repeated key takes its last value.
  void set(Parameter parameter);
  void unset(const std::string& key) { values_.erase(key); }
  void change(const DeckChange& change);

  // Null if the key is absent. Counts the key as used, and throws InputError if it has a `doubt`.
  const Parameter* find(const std::string& key);

  // Null if the key is absent. Unlike find(), it never throws, and the key does not count as used.
  const Parameter* peek(const std::string& key) const;

  // The keys that start so, in alphabetical order.
  std::vector<std::string> keys_from(const std::string& start) const;
  bool has_keys_from(const std::string& start) const { return !keys_from(start).empty(); }

  const std::set<std::string>& looked_up() const { return looked_up_; }

  // Throws InputError for a change that nothing looked up, since it would pass for one that worked.
  void require_changes_used() const;

 private:
  std::map<std::string, Parameter> values_;
  std::vector<DeckChange> changes_;
  std::set<std::string> looked_up_;
  int definitions_ = 0;
};

// Reads a file that a definition includes, and adds it to `files`.
std::string included_text(const Parameter& definition, const std::filesystem::path& included,
                          std::vector<std::filesystem::path>& files);

std::string_view unquoted(std::string_view text);

}  // namespace partita::detail
