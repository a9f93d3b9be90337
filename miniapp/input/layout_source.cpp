#include "miniapp/input/layout_source.hpp"

#include <fmt/format.h>

#include "partitions/amr_generator.hpp"
#include "partitions/generators.hpp"

namespace partita {
namespace {

struct Coordinates {
  Point values;
  int dimensions = 0;
};

// Axes that the list lacks take `absent`.
Coordinates coordinates(const Setting& setting, std::int64_t least, std::int64_t absent) {
  Coordinates result{{absent, absent, absent}};
  for (const Setting& item : setting.items()) {
    if (result.dimensions == 3) setting.fail("has more than 3 dimensions");
    result.values[result.dimensions++] = item.whole(least, limits::index);
  }
  return result;
}

Random seeded(Options& options) {
  return Random(options.get("seed", Node::of(std::uint64_t{1})).unsigned_whole());
}

Sizes generated_sizes(Options& options, const std::string& kind, Random& random) {
  const std::int64_t cells = options.whole("cells", 1'000'000, 1, limits::index);
  const std::int64_t count = options.whole("count", 1000, 1, limits::partitions);
  options.finish();
  if (count > cells)
    options.required("count").fail(
        fmt::format("is {}, but {} cells make at most {} parts", count, cells, cells));
  if (kind == "even") return even_sizes(cells, count);
  return kind == "geometric" ? geometric_sizes(cells, count) : random_sizes(cells, count, random);
}

Layout parts(const Setting& source) {
  Options options = source.options();
  Random random = seeded(options);
  const Setting kind = options.get("sizes", Node::of(std::string("geometric")));
  const std::string order =
      options.get("order", Node::of(std::string(kind.is_list() ? "listed" : "shuffled")))
          .choice({"shuffled", "ascending", "descending", "listed"});
  Sizes sizes;
  if (kind.is_list()) {
    for (const char* key : {"cells", "count"})
      if (const auto extra = options.find(key))
        extra->fail("cannot be given beside a list of sizes");
    options.finish();
    for (const Setting& size : kind.items()) sizes.push_back(size.whole(1, limits::index));
  } else {
    sizes = generated_sizes(options, kind.choice({"geometric", "even", "random"}), random);
  }
  if (order == "shuffled") random.shuffle(sizes);
  if (order == "ascending") std::sort(sizes.begin(), sizes.end());
  if (order == "descending") std::sort(sizes.rbegin(), sizes.rend());
  return consecutive_parts(sizes, source.origin());
}

std::pair<std::int64_t, std::int64_t> side_range(const Setting& setting,
                                                 std::int64_t default_most) {
  Options range = setting.options();
  const std::int64_t least = range.whole("min", 8, 1, limits::index);
  const std::int64_t most = range.whole("max", default_most, least, limits::index);
  range.finish();
  return {least, most};
}

Node default_domain(std::int64_t side) {
  Node domain = Node::empty(Node::Kind::list);
  domain.children.assign(3, Node::of(side));
  return domain;
}

Layout grid(const Setting& source) {
  Options options = source.options();
  const auto [domain, dimensions] = coordinates(options.get("domain", default_domain(256)), 1, 1);
  const Setting box = options.get("box", Node::of(std::int64_t{16}));
  Random random = seeded(options);
  options.finish();
  if (box.is_map()) {
    const auto [least, most] = side_range(box, 48);
    return uneven_grid(domain, dimensions, least, most, random, source.origin());
  }
  Coordinates size = coordinates(box, 1, 1);
  if (!box.is_list())
    size.values.fill(size.values[0]);
  else if (size.dimensions != dimensions)
    box.fail("must have as many dimensions as the domain");
  return even_grid(domain, dimensions, size.values, source.origin());
}

Layout boxes(const Setting& source) {
  Layout layout;
  for (const Setting& item : source.items()) {
    Options options = item.options();
    const int level = options.integer("level", 0, 0, limits::levels - 1);
    const Coordinates lo = coordinates(options.required("lo"), -limits::index, 0);
    const Coordinates hi = coordinates(options.required("hi"), -limits::index, 0);
    const auto cost = options.find("cost");
    options.finish();
    if (layout.size() == 0) layout = Layout(lo.dimensions);
    if (lo.dimensions != layout.dimensions() || hi.dimensions != layout.dimensions())
      item.fail(fmt::format("mixes dimensions: lo has {} and hi has {}, in a {}-D layout",
                            lo.dimensions, hi.dimensions, layout.dimensions()));
    layout.add({lo.values, hi.values}, level, item.origin(),
               cost ? std::optional(cost->real()) : std::nullopt);
  }
  return layout;
}

std::array<double, 3> vector_of(const Setting& setting, int dimensions) {
  const std::vector<Setting> items = setting.items();
  if (static_cast<int>(items.size()) != dimensions)
    setting.fail("must have as many dimensions as the domain");
  std::array<double, 3> vector{};
  for (int axis = 0; axis < dimensions; ++axis) vector[axis] = items[axis].real();
  return vector;
}

Shape shape_of(const Setting& setting, int dimensions) {
  Options options = setting.options();
  const auto sphere = options.find("sphere");
  const auto plane = options.find("plane");
  options.finish();
  if (sphere.has_value() == plane.has_value())
    setting.fail("must each be one 'sphere' or one 'plane'");
  Options details = (sphere ? *sphere : *plane).options();
  Shape shape;
  if (sphere) {
    shape.point = vector_of(details.required("centre"), dimensions);
    shape.radius = details.required("radius").real();
    if (shape.radius < 0) details.required("radius").fail("must not be negative");
  } else {
    shape.kind = Shape::Kind::plane;
    shape.point = vector_of(details.required("point"), dimensions);
    shape.normal = vector_of(details.required("normal"), dimensions);
    if (shape.normal == std::array<double, 3>{})
      details.required("normal").fail("must not be zero");
  }
  details.finish();
  return shape;
}

Layout amr(const Setting& source) {
  Options options = source.options();
  AmrRecipe recipe;
  const Setting domain = options.get("domain", default_domain(64));
  const Coordinates size = coordinates(domain, 1, 1);
  recipe.domain = size.values;
  recipe.dimensions = size.dimensions;
  recipe.levels = options.integer("levels", 3, 1, limits::levels);
  recipe.ratio = options.integer("ratio", 2, 2, limits::ratio);
  const Setting box = options.get("box", {});
  std::tie(recipe.block, recipe.longest) = side_range(box, 32);
  if (const auto shapes = options.find("shapes"))
    for (const Setting& shape : shapes->items())
      recipe.shapes.push_back(shape_of(shape, size.dimensions));
  else
    recipe.shapes.push_back({Shape::Kind::sphere, {0.5, 0.5, 0.5}, {}, 0.25});
  Random random = seeded(options);
  options.finish();

  if (recipe.block % recipe.ratio != 0) box.fail("needs a 'min' that is a multiple of the ratio");
  for (int axis = 0; axis < size.dimensions; ++axis)
    if (size.values[axis] % recipe.block != 0)
      domain.fail(fmt::format("must be a multiple of box.min, {}, along each axis", recipe.block));
  return amr_hierarchy(recipe, random, source.origin());
}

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

// The keys of `layout:` that say more about its source's boxes, or change how it is read.
class LayoutOptions {
 public:
  explicit LayoutOptions(Options& layout)
      : ratio_(layout.find("ratio")),
        domain_(layout.find("domain")),
        deck_(layout.find("deck")),
        ghosts_(layout.find("ghosts")),
        periodic_(layout.find("periodic")),
        pack_size_(layout.find("pack_size")) {}

  // Throws InputError for a key that means nothing beside this source.
  void require_suited_to(const std::string& source) const {
    if (source == "file") return;
    if (deck_) deck_->fail("changes a deck, so it goes with 'file' only");
    for (const std::optional<Setting>& key : {domain_, ratio_})
      if (key && source != "boxes") key->fail("goes with 'boxes' or 'file' only");
  }

  ReadOptions for_reading() const {
    ReadOptions options{ratios(), {}};
    if (deck_) add_changes(*deck_, "", options.changes);
    return options;
  }

  void apply(Layout& layout) const {
    if (domain_)
      for (const Setting& domain : domain_->items()) apply_domain(domain, layout);
    ratios().apply(layout);
    MeshOptions& mesh = layout.mesh();
    if (ghosts_) mesh.ghosts = static_cast<int>(ghosts_->whole(0, 1024));
    if (periodic_) mesh.periodic = periodic_->flag_for_each_axis();
    if (pack_size_) mesh.pack_size = static_cast<int>(pack_size_->whole(1, 1 << 30));
  }

 private:
  LevelRatios ratios() const {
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

  std::optional<Setting> ratio_;
  std::optional<Setting> domain_;
  std::optional<Setting> deck_;
  std::optional<Setting> ghosts_;
  std::optional<Setting> periodic_;
  std::optional<Setting> pack_size_;
};

}  // namespace

LayoutFile read_layout_source(Options& layout, const std::filesystem::path& folder) {
  std::vector<Setting> sources;
  for (const char* name : {"parts", "grid", "boxes", "amr", "file"})
    if (const auto source = layout.find(name)) sources.push_back(*source);
  const LayoutOptions options(layout);
  layout.finish();
  if (sources.empty()) layout.whole_map().fail("needs a source: parts, grid, boxes, amr or file");
  if (sources.size() > 1)
    sources[1].fail("is a second source beside " + sources[0].node().key + "; give exactly one");

  const Setting& source = sources[0];
  const std::string& name = source.node().key;
  options.require_suited_to(name);
  LayoutFile file;
  if (name == "file")
    file = read_layout(source.existing_path(folder), options.for_reading());
  else
    file.layout = name == "parts"  ? parts(source)
                  : name == "grid" ? grid(source)
                  : name == "amr"  ? amr(source)
                                   : boxes(source);
  options.apply(file.layout);
  return file;
}

}  // namespace partita
