#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

namespace partita {

// Keeps one copy of each distinct table, so that a regular layout's tables stay in cache.
template <class Entry>
class SharedTables {
 public:
  std::size_t add(const std::vector<Entry>& table) {
    const auto bytes = [&](const Entry* first) {
      return std::string_view(reinterpret_cast<const char*>(first), table.size() * sizeof(Entry));
    };
    const auto [entry, is_new] =
        starts_.try_emplace(std::hash<std::string_view>()(bytes(table.data())), entries_.size());
    const std::size_t start = entry->second;
    if (!is_new && start + table.size() <= entries_.size() &&
        bytes(entries_.data() + start) == bytes(table.data()))
      return start;
    entries_.insert(entries_.end(), table.begin(), table.end());
    return entries_.size() - table.size();
  }

  const std::vector<Entry>& all() const { return entries_; }

 private:
  std::vector<Entry> entries_;
  std::unordered_map<std::size_t, std::size_t> starts_;
};

}  // namespace partita
