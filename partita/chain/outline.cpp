#include "partita/chain/outline.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <set>

#include "partita/amr/flux_sums.hpp"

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

bool ChainStructure::computes(int link) const {
  return std::any_of(temporaries.begin(), temporaries.end(),
                     [&](const Temporary& one) { return one.link == link; });
}

std::vector<int> ChainStructure::key() const {
  std::vector<int> numbers{last(), split, static_cast<int>(temporaries.size()),
                           static_cast<int>(gathers), runs_in_place ? 1 : 0};
  numbers.reserve(16 + 6 * links.size() + 4 * temporaries.size());
  for (const Reach& reach : links) {
    numbers.insert(numbers.end(), reach.below, reach.below + 3);
    numbers.insert(numbers.end(), reach.above, reach.above + 3);
  }
  for (const Temporary& one : temporaries)
    numbers.insert(numbers.end(),
                   {one.link, one.value_bytes, one.components, static_cast<int>(one.readers)});
  for (const Record& one : records)
    numbers.insert(
        numbers.end(),
        {one.link, one.axis, one.faces != nullptr ? static_cast<int>(one.faces->number) : -1});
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
  for (const AnyTemporary::Facts& read : captures.temporaries) add_reader(read);
  for (const SharedPack& pack : captures.packs) outline_.packs.push_back({pack, link()});
  with_ghosts_.insert(with_ghosts_.end(), captures.with_ghosts.begin(), captures.with_ghosts.end());
}

// A gather reads what lies beyond a wall from the field's own ghost cells. So two gathers of the
// same components must agree on which are vectors, whose sign changes at a reflecting wall.
void OutlineBuilder::add_gathered(std::vector<GatheredField> fields) {
  outline_.structure.gathers |= 1U << link();
  for (GatheredField& field : fields) {
    const std::vector<ViewMemory>& views = field.pack->views;
    for (const GatheredField& other : gathered_)
      if (!views.empty() && !other.pack->views.empty() && views[0].data != nullptr &&
          views[0].data == other.pack->views[0].data && field.first < other.end &&
          other.first < field.end && field.vectors != other.vectors)
        refuse(link(), "gathers components a second time, but not with the same with_vector");
    field.link = link();
    outline_.packs.push_back({field.pack, link()});
    gathered_.push_back(std::move(field));
  }
}

void OutlineBuilder::add_record(const AnyTemporary::Facts& fluxes, int axis,
                                const FacesByView* faces) {
  ChainStructure& structure = outline_.structure;
  structure.links.emplace_back();
  structure.records.push_back({link(), axis, faces});
  if (faces != nullptr && structure.links[computed(fluxes).link].above[axis] < 1)
    refuse(link(), "records " + name_of(fluxes) + ", which lacks the last face along " +
                       "ijk"[order_.axis(axis)] + "; give it Over::faces(" +
                       std::to_string(order_.axis(axis)) + ")");
  recorded_.push_back(fluxes);
}

void OutlineBuilder::add_last(const Captures& captures) {
  outline_.structure.links.emplace_back();
  outline_.outputs = captures.outputs;
  for (const SharedPack& output : captures.outputs)
    for (const ChainOutline::PackInUse& read : outline_.packs)
      if (output->overlaps(*read.pack))
        outline_.structure.split = std::max(outline_.structure.split, read.link + 1);
  with_ghosts_.insert(with_ghosts_.end(), captures.with_ghosts.begin(), captures.with_ghosts.end());
  for (const GatheredField& gathered : gathered_) {
    for (const SharedPack& read : with_ghosts_)
      if (gathered.pack->overlaps(*read)) outline_.whole_fills |= 1U << gathered.link;
    for (const SharedPack& output : captures.outputs)
      outline_.writes_gathered = outline_.writes_gathered || gathered.pack->overlaps(*output);
  }
  for (const auto* temporaries : {&captures.temporaries, &std::as_const(recorded_)})
    for (const AnyTemporary::Facts& read : *temporaries) add_reader(read);

  std::uint32_t read_links = 0;
  for (const ChainStructure::Temporary& one : outline_.structure.temporaries)
    if (one.readers != 0) read_links |= 1U << one.link;
  for (int earlier = 0; earlier < link(); ++earlier)
    if (outline_.structure.computes(earlier) && (read_links >> earlier & 1U) == 0)
      refuse(earlier,
             "computes what no later kernel captures; capture temporaries by value, and not by "
             "reference or through `this`");
}

ChainStructure::Temporary& OutlineBuilder::computed(const AnyTemporary::Facts& read) {
  const std::vector<std::uint64_t>& numbers = outline_.temporary_numbers;
  const auto known = std::find(numbers.begin(), numbers.end(), read.number);
  if (known == numbers.end())
    refuse(
        link(),
        "captures " + name_of(read) +
            ", which no earlier kernel of this chain computes; a temporary has no contents before "
            "that, or outside its chain");
  return outline_.structure.temporaries[known - numbers.begin()];
}

void OutlineBuilder::add_reader(const AnyTemporary::Facts& read) {
  const ChainStructure& structure = outline_.structure;
  ChainStructure::Temporary& temporary = computed(read);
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

void require_no_hidden_reads(const std::string& label, const std::vector<SharedPack>& outputs,
                             const Captures& read) {
  const PackRecord* last = nullptr;
  for (const SharedPack& pack : read.packs) {
    if (std::exchange(last, pack.get()) == pack.get()) continue;
    for (const SharedPack& output : outputs)
      if (output->overlaps(*pack))
        throw std::invalid_argument(
            "partita::chain: a compute of '" + label + "' reads '" + pack->label +
            "', which the last kernel writes, through `this` or a reference; copy that pack to a "
            "local variable, and capture it by value");
  }
}

void Placing::found_temporary(AnyTemporary& copy) {
  const auto known = std::find(numbers_.begin(), numbers_.end(), copy.facts.number);
  if (known != numbers_.end()) copy.place = places_[known - numbers_.begin()];
}

}  // namespace partita::detail
