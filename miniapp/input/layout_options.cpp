#include "miniapp/input/layout_options.hpp"

namespace partita {
namespace {

// Sets one level's domain. Finer levels take that domain refined, unless they have their own.
void apply_domain(const Setting& domain, Layout& layout) {
  Options options = domain.options();
  const Coordinates lo = coordinates(options.required("lo"), -limits::index, 0);
  const Coordinates hi = coordinates(options.required("hi"), -limits::index, 0);
  const auto named = options.find("level");
  options.finish();
  if (lo.dimensions != layout.dimensions() || hi.dimensions != layout.dimensions())
    domain.fail("must have as many dimensions as the boxes");
  require_valid({lo.values, hi.values}, layout.dimensions(), domain.origin());
  Level& level = layout.level(named ? static_cast<int>(named->whole(0, limits::levels - 1)) : 0);
  level.domain = Box{lo.values, hi.values};
  if (named && level.source.empty()) level.source = domain.origin().source;
}

// AMReX's amr.n_cell arrives as a map in a map.
void add_changes(const Setting& map, const std::string& prefix, std::vector<DeckChange>& changes) {
  for (const Setting& entry : map.options().entries()) {
    const std::string key = prefix + entry.node().key;
    if (entry.is_map()) {
      add_changes(entry, key + '.', changes);
      continue;
    }
    std::string value;
    for (const Setting& item : entry.items()) value += (value.empty() ? "" : " ") + item.text();
    changes.push_back({key, value, entry.origin()});
  }
}

}  // namespace

Coordinates coordinates(const Setting& setting, std::int64_t least, std::int64_t absent) {
  Coordinates result{{absent, absent, absent}};
  for (const Setting& item : setting.items()) {
    if (result.dimensions == 3) setting.fail("has more than 3 dimensions");
    result.values[result.dimensions++] = item.whole(least, limits::index);
  }
  return result;
}

LayoutOptions::LayoutOptions(Options& layout)
    : ratio_(layout.find("ratio")),
      domain_(layout.find("domain")),
      deck_(layout.find("deck")),
      ghosts_(layout.find("ghosts")),
      periodic_(layout.find("periodic")),
      pack_size_(layout.find("pack_size")) {}

void LayoutOptions::require_suited_to(const std::string& source) const {
  if (source == "file") return;
  if (deck_) deck_->fail("changes a deck, so it goes with 'file' only");
  for (const std::optional<Setting>& key : {domain_, ratio_})
    if (key && source != "boxes") key->fail("goes with 'boxes' or 'file' only");
}

LevelRatios LayoutOptions::ratios() const {
  LevelRatios ratios;
  if (!ratio_) return ratios;
  ratios.origin = ratio_->origin();
  for (const Setting& level : ratio_->items()) {
    const std::vector<Setting> axes = level.items();
    const auto count = static_cast<int>(axes.size());
    if (level.is_list() && (count > 3 || (ratios.dimensions != 0 && ratios.dimensions != count)))
      level.fail("must have, for each level, one ratio or one for each of the layout's axes");
    if (level.is_list()) ratios.dimensions = count;
    Point& added = ratios.list.emplace_back();
    for (int axis = 0; axis < 3; ++axis)
      added[axis] = axes[std::min(axis, count - 1)].whole(1, limits::ratio);
  }
  return ratios;
}

ReadOptions LayoutOptions::for_reading() const {
  ReadOptions options{ratios(), {}};
  if (deck_) add_changes(*deck_, "", options.changes);
  return options;
}

void LayoutOptions::apply(Layout& layout) const {
  if (domain_)
    for (const Setting& domain : domain_->items()) apply_domain(domain, layout);
  ratios().apply(layout);
  MeshOptions& mesh = layout.mesh();
  if (ghosts_) mesh.ghosts = static_cast<int>(ghosts_->whole(0, 1024));
  if (periodic_) mesh.periodic = periodic_->flag_for_each_axis();
  if (pack_size_) mesh.pack_size = static_cast<int>(pack_size_->whole(1, 1 << 30));
}

}  // namespace partita
