// Typed, checked access to a case. Reading writes the typed value or the default back, so that the
// document ends up as the resolved case. Every failure is an InputError with file and line.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>

#include "miniapp/settings/document.hpp"

namespace partita {

class Options;

// One value in the case: a scalar, a list or a map.
class Setting {
 public:
  // By path, the values that each setting was found to allow.
  using Accepted = std::map<std::string, std::string>;

  Setting(Node& node, std::string path, const std::string& source, Accepted* accepted = nullptr)
      : node_(&node), path_(std::move(path)), source_(&source), accepted_(accepted) {
    node.read = true;
  }

  bool is_list() const { return node_->kind == Node::Kind::list; }
  bool is_map() const { return node_->kind == Node::Kind::map; }
  bool is(const std::string& word) const;

  std::int64_t whole(std::int64_t least, std::int64_t most) const;
  std::optional<int> count_unless(const Names& words, int most) const;  // from 1
  std::uint64_t unsigned_whole() const;
  double real() const;
  bool flag() const;
  std::array<bool, 3> flag_for_each_axis() const;  // a single one is for all
  std::string text() const;
  std::string as_name() const;  // trimmed, and in lower case
  std::string choice(const Names& names) const;
  int position(const Names& names) const;  // of the choice among them

  std::vector<Setting> items() const;                // a single value counts as a list of one
  Options options() const;                           // nothing at all counts as an empty map
  Options options_or(const std::string& key) const;  // a single value stands for that key's

  // A file or folder, named relative to `folder`.
  std::filesystem::path path(const std::filesystem::path& folder) const;
  std::filesystem::path existing_path(const std::filesystem::path& folder) const;

  const Node& node() const { return *node_; }
  Origin origin() const;
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  friend class Options;

  void accepts(const std::string& values) const { accepted_->emplace(path_, values); }

  Node* node_;
  std::string path_;
  const std::string* source_;
  Accepted* accepted_;
};

// A map of options. Call finish() last: it rejects the keys that nothing asked for.
class Options {
 public:
  explicit Options(Setting map) : map_(std::move(map)) {}

  std::optional<Setting> find(const std::string& key);
  Setting required(const std::string& key);
  Setting get(const std::string& key, Node fallback);

  std::int64_t whole(const std::string& key, std::int64_t fallback, std::int64_t least,
                     std::int64_t most);
  int integer(const std::string& key, int fallback, int least, int most);
  std::string choice(const std::string& key, const Names& names);  // the first is the default
  int position(const std::string& key, const Names& names);
  std::optional<int> count_unless(const std::string& key, const std::string& fallback, int most);

  std::vector<Setting> entries() const;
  void finish() const;
  const Names& known_keys() const { return known_; }
  const Setting& whole_map() const { return map_; }

 private:
  Setting child(Node& node) const;

  Setting map_;
  Names known_;
};

}  // namespace partita
