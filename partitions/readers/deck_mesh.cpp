// The mesh that Athena++, AthenaK or a Parthenon code starts from, given its input deck.
#include <fmt/format.h>

#include "partitions/block_tree.hpp"
#include "partitions/readers/deck_dialect.hpp"
#include "partitions/readers/formats.hpp"

namespace partita::detail {
namespace {

using Code = DeckDialect::Code;

std::string key_along(int axis, const char* form) {
  return fmt::format(fmt::runtime(form), axis + 1);
}

// The first of `count` numbers for which a rising test holds, or the last one.
template <class Test>
std::int64_t first_where(std::int64_t count, const Test& holds) {
  std::int64_t low = 0;
  for (std::int64_t high = count - 1; low < high;) {
    const std::int64_t middle = low + (high - low) / 2;
    if (holds(middle))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

class DeckMesher {
 public:
  explicit DeckMesher(Deck& deck)
      : deck_(deck), dialect_(deck), mesh_section_(dialect_.section("mesh")) {}

  LayoutFile read(const std::vector<DeckChange>& changes) && {
    for (DeckChange change : changes) {
      // So that one command serves every code.
      if (starts_with(change.key, "mesh") || starts_with(change.key, "static_refinement"))
        change.key = dialect_.section(change.key);
      deck_.parameters().change(change);
    }
    if (deck_.parameters().keys_from(mesh_section_ + "/").empty())
      throw InputError(
          {deck_.source()},
          fmt::format("is an input deck with no <{}> section, so it holds no mesh; give "
                      "the deck that has one, or the code's output",
                      mesh_section_));
    const Origin origin{deck_.source(), deck_.required(mesh_section_, "nx1").origin.line};
    read_root_grid();
    const MeshOptions options = dialect_.mesh_options(mesh_.dimensions);
    mesh_.periodic = options.periodic.value_or(mesh_.periodic);
    if (mesh_.dimensions > 1) mesh_.polar = dialect_.poles();

    BlockTree tree(mesh_, origin);
    const std::string refinement = dialect_.refinement();
    const std::vector<std::string> regions = dialect_.region_sections();
    if (refinement != "none")
      for (const std::string& region : regions) add_region(region, tree);
    else if (!regions.empty())
      note(fmt::format("refinement is off, so <{}> and its like do nothing", regions[0]));
    if (refinement == "adaptive")
      note(
          "refinement is adaptive, and this is the starting mesh, before any block is refined by "
          "the solution; for a mesh in mid-run, give an HDF5 output or mesh_structure.dat");
    deck_.parameters().require_changes_used();

    file_.layout = std::move(tree).balanced_leaves();
    file_.layout.mesh() = options;
    file_.format = dialect_.deck_name();
    file_.leaves_only = true;
    file_.block_keys.pack = dialect_.pack_key();
    file_.block_keys.must_divide = true;
    return std::move(file_);
  }

 private:
  void read_root_grid() {
    for (int axis = 0; axis < 3; ++axis) {
      const std::string name = key_along(axis, "/nx{}");
      const Parameter* cells = deck_.parameters().find(mesh_section_ + name);
      const Parameter* block = deck_.parameters().find(dialect_.section("meshblock") + name);
      const std::int64_t count = cells != nullptr ? leading_whole(*cells, 1, limits::index) : 1;
      if (count == 1 && axis > 0) continue;
      if (axis == 2 && mesh_.dimensions == 1)
        cells->fail("is above 1 while nx2 is 1; a 2-D mesh lies along x1 and x2");
      mesh_.dimensions = axis + 1;
      file_.block_keys.sides.push_back(dialect_.section("meshblock") + name);
      mesh_.block[axis] = block != nullptr ? leading_whole(*block, 1, limits::index) : count;
      if (count % mesh_.block[axis] != 0)
        block->fail(fmt::format("is {}, which does not divide the mesh's {} cells",
                                mesh_.block[axis], count));
      mesh_.roots[axis] = count / mesh_.block[axis];
    }
  }

  // KHARMA works out its own bounds, and regions are then fractions of them.
  DeckAxis physical_axis(int axis) {
    DeckAxis result{0, 1, 1, mesh_.roots[axis] * mesh_.block[axis]};
    const std::string name = key_along(axis, "x{}");
    if (dialect_.code() == Code::kharma && deck_.word(mesh_section_ + '/' + name + "min").empty())
      return result;
    const Parameter& max = deck_.required(mesh_section_, name + "max");
    result.min = real(deck_.required(mesh_section_, name + "min"));
    result.max = real(max);
    if (result.max <= result.min) max.fail(fmt::format("must be above {}min", name));
    const Parameter* growth =
        dialect_.code() == Code::athena ? deck_.parameters().find("mesh/" + name + "rat") : nullptr;
    if (growth != nullptr) result.growth = real(*growth);
    if (result.growth <= 0) {
      note(
          fmt::format("{}rat asks for the code's own spacing, which the deck does not hold; even "
                      "spacing is ASSUMED, so refined regions may lie elsewhere",
                      name));
      result.growth = 1;
    }
    return result;
  }

  std::pair<double, double> bounds_of(const std::string& region, int axis, const DeckAxis& domain) {
    const Parameter& min = deck_.required(region, key_along(axis, "x{}min"));
    const Parameter& max = deck_.required(region, key_along(axis, "x{}max"));
    double low = real(min);
    double high = real(max);
    if (dialect_.code() == Code::kharma && region == "parthenon/static_refinement0") {
      low = std::max(low * (domain.max - domain.min) + domain.min, domain.min);
      high = std::min(high * (domain.max - domain.min) + domain.min, domain.max);
    } else if (dialect_.code() == Code::kharma &&
               deck_.word(mesh_section_ + key_along(axis, "/x{}min")).empty()) {
      min.fail(
          "is in KHARMA's own coordinates, whose bounds the deck does not hold; give them in "
          "<parthenon/mesh>, or give an HDF5 output");
    }
    if (low > high)
      max.fail(fmt::format("is {}, which is below the region's minimum, {}", high, low));
    if (low < domain.min)
      min.fail(fmt::format("is {}, but the mesh starts at {}", low, domain.min));
    if (high > domain.max)
      max.fail(fmt::format("is {}, but the mesh ends at {}", high, domain.max));
    return {low, high};
  }

  void add_region(const std::string& region, BlockTree& tree) {
    const Parameter& level_given = deck_.required(region, "level");
    const auto level = static_cast<int>(leading_whole(level_given, 1, limits::levels - 1));
    const Point blocks = mesh_.blocks_on(level, level_given.origin);
    Box locations;
    for (int axis = 0; axis < mesh_.dimensions; ++axis) {
      const DeckAxis domain = physical_axis(axis);
      const std::pair<double, double> bounds = bounds_of(region, axis, domain);
      const auto upper_face = [&](std::int64_t n) {
        return dialect_.face(domain, n + 1, blocks[axis]);
      };
      locations.lo[axis] =
          first_where(blocks[axis], [&](auto n) { return upper_face(n) > bounds.first; });
      locations.hi[axis] =
          first_where(blocks[axis], [&](auto n) { return upper_face(n) >= bounds.second; });
      locations.hi[axis] = std::max(locations.hi[axis], locations.lo[axis]);
    }
    tree.require(level, locations, level_given.origin);
  }

  double real(const Parameter& parameter) {
    const std::optional<double> value = leading_real(parameter);
    if (!value)
      note(fmt::format("{} on line {} is {}, which the code reads as 0, and so does Partita",
                       parameter.key, parameter.origin.line, excerpt(parameter.value)));
    return value.value_or(0);
  }

  void note(const std::string& text) {
    const std::string line = deck_.source() + ": " + text;
    if (std::count(file_.warnings.begin(), file_.warnings.end(), line) == 0)
      file_.warnings.push_back(line);
  }

  Deck& deck_;
  DeckDialect dialect_;
  std::string mesh_section_;
  BlockMesh mesh_;
  LayoutFile file_;
};

}  // namespace

LayoutFile read_deck(std::string_view text, const std::string& source,
                     const std::vector<DeckChange>& changes) {
  Deck deck(text, source);
  return DeckMesher(deck).read(changes);
}

}  // namespace partita::detail
