#include "miniapp/settings/setting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "partitions/text/text.hpp"
#include "partitions/whole_number.hpp"

namespace partita {

bool Setting::is(const std::string& word) const {
  return node_->kind == Node::Kind::scalar && lower_case(text()) == word;
}

std::string Setting::text() const {
  if (node_->kind == Node::Kind::null) fail("has no value");
  if (node_->kind != Node::Kind::scalar)
    fail(is_list() ? "takes one value, not a list" : "takes one value, not a map");
  return scalar_text(node_->value);
}

std::int64_t Setting::whole(std::int64_t least, std::int64_t most) const {
  if (accepted_ != nullptr) accepts(fmt::format("{}..{}", least, most));
  const std::int64_t value = whole_within(trimmed(text()), least, most, path_, origin());
  node_->value = value;
  return value;
}

std::optional<int> Setting::count_unless(const Names& words, int most) const {
  if (accepted_ != nullptr) accepts(fmt::format("{}|1..{}", fmt::join(words, "|"), most));
  for (const std::string& word : words)
    if (is(word)) return std::nullopt;
  return static_cast<int>(whole(1, most));
}

std::uint64_t Setting::unsigned_whole() const {
  const std::optional<Wide> value = parse_whole(trimmed(text()));
  if (!value) fail("must be a whole number, not " + excerpt(text()));
  if (*value < 0) fail("must not be negative, but is " + excerpt(text()));
  if (*value > std::numeric_limits<std::uint64_t>::max())
    fail("must be at most 2^64 - 1 = 18446744073709551615, not " + excerpt(text()));
  node_->value = static_cast<std::uint64_t>(*value);
  return static_cast<std::uint64_t>(*value);
}

double Setting::real() const {
  const std::optional<double> value = parse_real(text());
  if (!value) fail("must be a number, not " + excerpt(text()));
  node_->value = *value;
  return *value;
}

bool Setting::flag() const {
  const bool value = is("true") || is("yes") || is("on") || is("1");
  if (!value && !is("false") && !is("no") && !is("off") && !is("0"))
    fail("must be true or false, not " + excerpt(text()));
  node_->value = value;
  return value;
}

std::array<bool, 3> Setting::flag_for_each_axis() const {
  const std::vector<Setting> axes = items();
  if (axes.size() > 3) fail("has more than 3 dimensions");
  std::array<bool, 3> flags{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    flags[axis] = is_list() ? axis < axes.size() && axes[axis].flag() : flag();
  return flags;
}

std::string Setting::as_name() const { return lower_case(trimmed(text())); }

std::string Setting::choice(const Names& names) const {
  if (accepted_ != nullptr) accepts(fmt::format("{}", fmt::join(names, "|")));
  std::string name = as_name();
  if (std::find(names.begin(), names.end(), name) == names.end())
    fail(fmt::format("cannot be {}; {}", excerpt(text()), suggestion(name, names)));
  node_->value = name;
  return name;
}

int Setting::position(const Names& names) const {
  return static_cast<int>(std::find(names.begin(), names.end(), choice(names)) - names.begin());
}

std::vector<Setting> Setting::items() const {
  if (!is_list()) return {*this};
  std::vector<Setting> items;
  for (Node& item : node_->children) {
    const Node* name = item.find("name");
    const std::string* text = name != nullptr ? std::get_if<std::string>(&name->value) : nullptr;
    items.emplace_back(item, text != nullptr ? path_ + "." + lower_case(*text) : path_, *source_);
  }
  if (items.empty()) fail("must not be an empty list");
  return items;
}

Options Setting::options() const {
  if (node_->kind == Node::Kind::null) node_->kind = Node::Kind::map;
  if (!is_map()) fail("must be a map of keys and values");
  return Options(*this);
}

Options Setting::options_or(const std::string& key) const {
  if (node_->kind == Node::Kind::scalar) {
    node_->add(key, Node::of(node_->value)).line = node_->line;
    node_->kind = Node::Kind::map;
  }
  return options();
}

std::filesystem::path Setting::path(const std::filesystem::path& folder) const {
  node_->is_path = true;
  return folder / text();
}

std::filesystem::path Setting::existing_path(const std::filesystem::path& folder) const {
  std::filesystem::path named = path(folder);
  std::error_code ignored;
  if (!std::filesystem::exists(named, ignored))
    fail(fmt::format("names '{}', which does not exist", named.string()));
  return named;
}

Origin Setting::origin() const {
  return {node_->line > 0 ? *source_ : *source_ + " (with --set)", node_->line};
}

void Setting::fail(const std::string& cause) const {
  throw InputError(origin(), (path_.empty() ? "the case" : path_) + " " + cause);
}

Setting Options::child(Node& node) const {
  return {node, map_.path_.empty() ? node.key : map_.path_ + "." + node.key, *map_.source_,
          map_.accepted_};
}

std::optional<Setting> Options::find(const std::string& key) {
  add_once(known_, key);
  Node* node = map_.node_->find(key);
  if (node == nullptr) return std::nullopt;
  return child(*node);
}

Setting Options::required(const std::string& key) {
  if (const auto setting = find(key)) return *setting;
  for (Node& node : map_.node_->children)
    if (!node.read &&
        edit_distance(node.key.substr(0, 64), key) <= std::min<std::size_t>(2, key.size() - 1))
      child(node).fail("is an unknown key; " + suggestion(node.key, {key}));
  map_.fail("needs the key '" + key + "'");
}

Setting Options::get(const std::string& key, Node fallback) {
  if (const auto setting = find(key)) return *setting;
  fallback.line = map_.node_->line;
  return child(map_.node_->add(key, std::move(fallback)));
}

std::int64_t Options::whole(const std::string& key, std::int64_t fallback, std::int64_t least,
                            std::int64_t most) {
  return get(key, Node::of(fallback)).whole(least, most);
}

int Options::integer(const std::string& key, int fallback, int least, int most) {
  return static_cast<int>(whole(key, fallback, least, most));
}

std::string Options::choice(const std::string& key, const Names& names) {
  return get(key, Node::of(names.front())).choice(names);
}

int Options::position(const std::string& key, const Names& names) {
  return get(key, Node::of(names.front())).position(names);
}

std::optional<int> Options::count_unless(const std::string& key, const std::string& fallback,
                                         int most) {
  return get(key, Node::of(fallback)).count_unless({fallback}, most);
}

std::vector<Setting> Options::entries() const {
  std::vector<Setting> entries;
  for (Node& node : map_.node_->children) entries.push_back(child(node));
  return entries;
}

void Options::finish() const {
  for (Node& node : map_.node_->children)
    if (!node.read) child(node).fail("is an unknown key; " + suggestion(node.key, known_));
}

}  // namespace partita
