#include "miniapp/profile/groups.hpp"

#include <map>
#include <utility>

#include "partitions/text/text.hpp"

namespace partita::profile {
namespace {

bool is_longer(const Group& one, const Group& other) { return one.seconds() > other.seconds(); }

// A lambda with no label is named after its function, whose arguments say nothing about it.
std::string before_arguments(const std::string& label) {
  return label.substr(0, label.find_first_of("(<"));
}

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

std::string first_words(const std::string& label, int words) {
  auto end = label.begin();
  for (int word = 0; word < words; ++word) {
    const auto start = std::find_if(end, label.end(), is_letter);
    if (start != label.end()) end = std::find_if_not(start, label.end(), is_letter);
  }
  return {label.begin(), end};
}

std::string common_start(const std::vector<const Events*>& kernels) {
  std::string common = before_arguments(kernels.front()->label);
  for (const Events* kernel : kernels) {
    const std::string& label = kernel->label;
    common.erase(std::mismatch(common.begin(), common.end(), label.begin(), label.end()).first,
                 common.end());
  }
  return common;
}

// Moves those of `kernels` that share a key into groups. An empty key is no key.
template <class KeyOf>
std::vector<Group> take_groups(std::vector<const Events*>& kernels, const KeyOf& key_of) {
  std::map<std::string, std::vector<const Events*>> by_key;
  for (const Events* kernel : std::exchange(kernels, {})) by_key[key_of(*kernel)].push_back(kernel);
  std::vector<Group> groups;
  for (const auto& [key, members] : by_key) {
    if (key.empty() || members.size() < 2)
      kernels.insert(kernels.end(), members.begin(), members.end());
    else
      groups.push_back({key, members});
  }
  return groups;
}

bool exchanges(const Events& kernel) {
  constexpr std::array words{"halo",    "ghost",  "exchange", "send", "recv",    "unpack",
                             "message", "bounds", "boundar",  "bval", "prolong", "restrict"};
  const std::string names =
      lower_case(before_arguments(kernel.label) + ' ' + before_arguments(kernel.region));
  return std::any_of(words.begin(), words.end(),
                     [&](const char* word) { return contains(names, word); });
}

}  // namespace

double Group::seconds() const {
  double sum = 0;
  for (const Events* kernel : kernels) sum += kernel->seconds();
  return sum;
}

std::uint64_t Group::launches() const {
  std::uint64_t sum = 0;
  for (const Events* kernel : kernels) sum += kernel->totals.count;
  return sum;
}

std::vector<Group> groups_of(const Profile& profile) {
  std::vector<const Events*> rest;
  std::map<std::string, double> in_region;
  for (const Events& kernel : profile.kernels) {
    rest.push_back(&kernel);
    in_region[kernel.region] += kernel.seconds();
  }
  // A region about the whole step says nothing of its parts.
  const double nearly_all = 0.9 * Group{"", rest}.seconds();
  std::vector<Group> groups = take_groups(rest, [&](const Events& kernel) {
    return in_region[kernel.region] < nearly_all ? kernel.region : "";
  });
  for (const int words : {2, 1}) {
    const auto start_of = [&](const Events& kernel) {
      const bool is_only_a_namespace =
          words == 1 && (is_library_own(kernel.label) || is_kokkos_own(kernel.label));
      return is_only_a_namespace ? "" : first_words(before_arguments(kernel.label), words);
    };
    for (const Group& group : take_groups(rest, start_of))
      groups.push_back({common_start(group.kernels) + "*", group.kernels});
  }
  for (const Events* kernel : rest) groups.push_back({kernel->label, {kernel}});
  std::stable_sort(groups.begin(), groups.end(), is_longer);
  return groups;
}

Group exchange_of(const Profile& profile) {
  Group exchange;
  for (const Events& kernel : profile.kernels)
    if (kernel.in_time_loop && kernel.launcher == Events::Launcher::kokkos &&
        !is_kokkos_own(kernel.label) && exchanges(kernel))
      exchange.kernels.push_back(&kernel);
  return exchange;
}

Group chainable_kernels(const Profile& profile) {
  std::vector<const Events*> last_step;
  for (const Events& kernel : profile.kernels)
    if (kernel.in_time_loop && kernel.launcher != Events::Launcher::chain && !exchanges(kernel) &&
        !is_kokkos_own(kernel.label) && !is_library_own(kernel.label))
      last_step.push_back(&kernel);
  std::sort(last_step.begin(), last_step.end(), [](const Events* one, const Events* other) {
    return one->last_time < other->last_time;
  });
  Group longest;
  Group stretch;
  for (const Events* kernel : last_step) {
    const Events* before = stretch.kernels.empty() ? nullptr : stretch.kernels.back();
    if (before != nullptr && (before->reduces || before->next != kernel->label)) stretch = {};
    stretch.kernels.push_back(kernel);
    if (stretch.kernels.size() > 1 && is_longer(stretch, longest)) longest = stretch;
  }
  return longest;
}

}  // namespace partita::profile
