#include "partita/chain/outline.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <set>

namespace partita::detail {
namespace {

// A kernel can capture a pointer, but not a string.
const char* kept_for_ever(const std::string& label) {
  static std::mutex mutex;
  static std::set<std::string> labels;
  const std::lock_guard lock(mutex);
  return labels.insert(label).first->c_str();
}

std::string name_of(const AnyTemporary::Facts& temporary) {
  return "the temporary '" + std::string(temporary.label) + "'";
}

}  // namespace

AnyTemporary::AnyTemporary(const std::string& label, int value_bytes, int components,
                           const Over& over)
    : facts{PackRecord::next_number(),
            kept_for_ever(label.empty() ? "unnamed, of " + std::to_string(components) +
                                              (components == 1 ? " component" : " components")
                                        : label),
            value_bytes, components, over} {
  if (components < 1)
    throw std::invalid_argument("partita::Temporary needs at least one component, not " +
                                std::to_string(components));
}

void AnyTemporary::announce() { Observer::announce(*this); }

std::vector<int> ChainStructure::key() const {
  std::vector<int> numbers{last(), split};
  numbers.reserve(16 + 6 * links.size() + 4 * temporaries.size());
  for (const Reach& reach : links) {
    numbers.insert(numbers.end(), reach.below, reach.below + 3);
    numbers.insert(numbers.end(), reach.above, reach.above + 3);
  }
  for (const Temporary& one : temporaries)
    numbers.insert(numbers.end(),
                   {one.link, one.value_bytes, one.components, static_cast<int>(one.readers)});
  return numbers;
}

void OutlineBuilder::add_compute(const AnyTemporary::Facts* computed, std::size_t count,
                                 const Captures& captures) {
  const Reach reach = computed[0].over.reach(has_axis_);
  outline_.structure.links.push_back(reach);
  std::vector<std::uint64_t>& numbers = outline_.temporary_numbers;
  std::for_each_n(computed, count, [&](const AnyTemporary::Facts& one) {
    if (std::count(numbers.begin(), numbers.end(), one.number) > 0)
      refuse(link(), "computes " + name_of(one) +
                         " a second time; give each kernel temporaries of its own");
    if (const Reach own = one.over.reach(has_axis_); std::memcmp(&own, &reach, sizeof(reach)) != 0)
      refuse(link(),
             "computes temporaries with different Overs; give each Over a compute of its own");
    if (std::none_of(captures.temporaries.begin(), captures.temporaries.end(),
                     [&](const AnyTemporary::Facts& held) { return held.number == one.number; }))
      refuse(link(), "does not capture " + name_of(one) + " by value, and so cannot compute it");
    numbers.push_back(one.number);
    outline_.structure.temporaries.push_back({link(), one.value_bytes, one.components, 0});
  });
  if (!captures.outputs.empty())
    refuse(link(),
           "captures an output, but only a chain's last kernel may write; a compute may run more "
           "than once at an index");
  add_captures(captures);
}

void OutlineBuilder::add_last(const Captures& captures) {
  outline_.structure.links.emplace_back();
  for (const SharedPack& output : captures.outputs)
    for (const ChainOutline::PackInUse& read : outline_.packs)
      if (output->overlaps(*read.pack))
        outline_.structure.split = std::max(outline_.structure.split, read.last_link + 1);
  add_captures(captures);

  std::uint32_t read_links = 0;
  for (const ChainStructure::Temporary& one : outline_.structure.temporaries)
    if (one.readers != 0) read_links |= 1U << one.link;
  for (int earlier = 0; earlier < link(); ++earlier)
    if ((read_links >> earlier & 1U) == 0)
      refuse(earlier,
             "computes what no later kernel captures; capture temporaries by value, and not by "
             "reference or through `this`");
}

void OutlineBuilder::add_captures(const Captures& captures) {
  for (const AnyTemporary::Facts& read : captures.temporaries) add_reader(read);
  for (const auto* packs : {&captures.packs, &captures.outputs}) {
    for (const SharedPack& pack : *packs) {
      const auto known = std::find_if(outline_.packs.begin(), outline_.packs.end(),
                                      [&](const auto& one) { return one.pack == pack; });
      if (known != outline_.packs.end())
        known->last_link = link();
      else
        outline_.packs.push_back({pack, link(), link(), packs == &captures.outputs});
    }
  }
}

void OutlineBuilder::add_reader(const AnyTemporary::Facts& read) {
  const std::vector<std::uint64_t>& numbers = outline_.temporary_numbers;
  const auto known = std::find(numbers.begin(), numbers.end(), read.number);
  if (known == numbers.end())
    refuse(
        link(),
        "captures " + name_of(read) +
            ", which no earlier kernel of this chain computes; a temporary has no contents before "
            "that, or outside its chain");
  ChainStructure& structure = outline_.structure;
  ChainStructure::Temporary& temporary = structure.temporaries[known - numbers.begin()];
  if (temporary.link == link()) return;
  temporary.readers |= 1U << link();
  for (int axis = 0; axis < 3; ++axis)
    if (structure.links[link()].across(axis) > structure.links[temporary.link].across(axis))
      refuse(link(), "has more indices along " + std::string(1, "ijk"[axis]) + " than " +
                         name_of(read) + ", which it reads; widen that temporary's Over");
}

void OutlineBuilder::refuse(int link, const std::string& cause) const {
  throw std::invalid_argument("partita::chain: kernel " + std::to_string(link + 1) + " of '" +
                              label_ + "' " + cause);
}

void Placing::found_temporary(AnyTemporary& copy) {
  const auto known = std::find(numbers_.begin(), numbers_.end(), copy.facts.number);
  if (known != numbers_.end()) copy.place = places_[known - numbers_.begin()];
}

}  // namespace partita::detail
