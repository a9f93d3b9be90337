// The mesh that Athena++, AthenaK or a Parthenon code starts from, given its input deck.
#include <fmt/format.h>

#include <cstring>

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
    dialect_.refuse_misspellings();
    refuse_mesh_from_a_file();
    if (!deck_.parameters().has_keys_from(mesh_section_ + "/"))
      throw InputError(
          {deck_.source()},
          fmt::format("is an input deck with no <{}> section, so it holds no mesh; give "
                      "the deck that has one, or the code's output",
                      mesh_section_));
    const Origin origin{deck_.source(), deck_.required(mesh_section_, "nx1").origin.line};
    read_root_grid();
    mesh_.periodic = dialect_.balanced_around(mesh_.dimensions);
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

    file_.layout = std::move(tree).balanced_leaves();
    file_.layout.mesh() = dialect_.mesh_options(mesh_.dimensions, file_.layout.size());
    note_assumptions();
    deck_.parameters().require_changes_used();
    file_.files = deck_.included_files();
    file_.format = dialect_.deck_name();
    file_.code = dialect_.code();
    file_.leaves_only = true;
    file_.block_keys.pack = dialect_.pack_key();
    file_.block_keys.of_deck = true;
    return std::move(file_);
  }

 private:
  void refuse_mesh_from_a_file() {
    const std::string problem = deck_.word("parthenon/job/problem_id");
    if (dialect_.code() != Code::kharma || !starts_with(problem, "resize_restart")) return;
    for (const std::string key : {"resize_restart/regrid_only", "resize_restart/use_restart_size"})
      if (deck_.flag(key))
        deck_.parameters().find(key)->fail(fmt::format(
            "takes the mesh from a restart file; give an HDF5 output, or the mesh's keys and {}",
            set_option(key, "false")));
  }

  void note_assumptions() {
    const MeshOptions& options = file_.layout.mesh();
    if (const Parameter* formula = deck_.first_formula())
      note(
          fmt::format("a Parthenon that reads formulas and quoted words is ASSUMED, for {} on "
                      "line {}; an older one would misread it",
                      formula->key, formula->origin.line));
    if (dialect_.packs_per_rank() != nullptr)
      note(
          fmt::format("packs_per_rank overrides pack_size, and one rank is ASSUMED, which makes "
                      "packs of {}; for others give --set layout.pack_size=N",
                      *options.pack_size));
    if (dialect_.code() == Code::athena)
      note(
          fmt::format("Athena++ fixes its ghosts when it is built, and {} are ASSUMED unless "
                      "--set layout.ghosts=N is given",
                      *options.ghosts));
    if (dialect_.code() != Code::athenak) return;
    for (const std::string& old : deck_.sections_from("refinement"))
      note(
          fmt::format("today's AthenaK is ASSUMED, which does not read <{}>; to refine there, "
                      "rename it <refined_region{}>",
                      old, old.substr(std::strlen("refinement"))));
  }

  void read_root_grid() {
    for (int axis = 0; axis < 3; ++axis) {
      const std::string name = key_along(axis, "/nx{}");
      const Parameter* cells = deck_.parameters().find(mesh_section_ + name);
      const Parameter* block = deck_.parameters().find(dialect_.section("meshblock") + name);
      const std::int64_t count = cells != nullptr ? deck_.whole(*cells, 1, limits::index) : 1;
      if (count == 1 && axis > 0) continue;
      if (axis == 2 && mesh_.dimensions == 1)
        cells->fail("is above 1 while nx2 is 1; a 2-D mesh lies along x1 and x2");
      mesh_.dimensions = axis + 1;
      file_.block_keys.sides.push_back(dialect_.section("meshblock") + name);
      mesh_.block[axis] = block != nullptr ? deck_.whole(*block, 1, limits::index) : count;
      if (count % mesh_.block[axis] != 0)
        block->fail(fmt::format("is {}, which does not divide the mesh's {} cells",
                                mesh_.block[axis], count));
      mesh_.roots[axis] = count / mesh_.block[axis];
    }
  }

  DeckAxis physical_axis(int axis) {
    DeckAxis result = bounds_along(axis, mesh_.roots[axis] * mesh_.block[axis], deck_, dialect_);
    const std::string name = key_along(axis, "x{}");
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
    double low = deck_.real(min);
    double high = deck_.real(max);
    // KHARMA takes its first region in fractions of the mesh.
    if (dialect_.code() == Code::kharma && region == "parthenon/static_refinement0") {
      low = std::max(low * (domain.max - domain.min) + domain.min, domain.min);
      high = std::min(high * (domain.max - domain.min) + domain.min, domain.max);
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
    const auto level = static_cast<int>(deck_.whole(level_given, 1, limits::levels - 1));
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
