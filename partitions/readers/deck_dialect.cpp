#include "partitions/readers/deck_dialect.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "partitions/text/text.hpp"

namespace partita::detail {
namespace {

DeckDialect::Code code_of(const Parameters& parameters) {
  using Code = DeckDialect::Code;
  const auto has = [&](const char* start) { return parameters.has_keys_from(start); };
  if (has("parthenon/")) return has("coordinates/base") ? Code::kharma : Code::parthenon;
  if (has("job/problem_id") && !has("job/basename")) return Code::athena;
  const bool is_athenak = has("job/basename") || has("time/evolution") || has("mesh_refinement/") ||
                          has("refined_region") || (has("mesh/nghost") && !has("mesh/refinement"));
  return is_athenak ? Code::athenak : Code::athena;
}

bool is_periodic(const std::string& boundary) {
  return boundary == "periodic" || boundary == "shear_periodic";
}

bool is_near(const std::string& given, const std::string& name) {
  return edit_distance(lower_case(given.substr(0, 64)), name) <= (name.size() > 4 ? 2 : 1);
}

using Bounds = std::pair<double, double>;

double horizon_radius(double spin) { return 1 + std::sqrt(1 - spin * spin); }

// The bounds that KHARMA's FixParameters gives a mesh whose base coordinates are spherical.
Bounds kharma_bounds(int axis, double cells, Deck& deck) {
  const std::string transform = deck.word("coordinates/transform", "null");
  const auto is_one_of = [&](std::initializer_list<const char*> names) {
    return std::count(names.begin(), names.end(), transform) > 0;
  };
  const bool is_plain = is_one_of({"null", "none"});
  const bool is_modified = is_one_of({"modified", "mks", "funky", "fmks", "widepole", "wks"});
  const bool is_logarithmic = is_modified || is_one_of({"exponential", "exp", "eks"});
  if (!is_plain && !is_logarithmic && (axis == 0 || !starts_with(transform, "superexp")))
    deck.required("coordinates", "transform")
        .fail(fmt::format("is {}, whose bounds Partita cannot work out; give them with {} and {}",
                          excerpt(transform), set_option(fmt::format("mesh/x{}min", axis + 1)),
                          set_option(fmt::format("mesh/x{}max", axis + 1))));
  if (axis > 0) return {0, axis == 2 ? 2 * M_PI : is_modified ? 1 : M_PI};

  const auto native = [&](const Parameter& radius) {
    return is_logarithmic ? std::log(deck.real(radius)) : deck.real(radius);
  };
  const double outer = native(deck.required("coordinates", "r_out"));
  if (const Parameter* inner = deck.parameters().find("coordinates/r_in"))
    return {native(*inner), outer};
  const double radius = deck.real_or("coordinates/Rhor",
                                     horizon_radius(deck.real(deck.required("coordinates", "a"))));
  const double horizon = is_logarithmic ? std::log(radius) : radius;
  constexpr double cells_inside = 5.5;
  return {(cells * horizon / cells_inside - outer) / (-1. + cells / cells_inside), outer};
}

Bounds phoebus_torus_bounds(double cells, Deck& deck) {
  const double outer = std::log(deck.real_or("coordinates/r_outer", 40));
  const double horizon = std::log(horizon_radius(deck.real(deck.required("geometry", "a"))));
  const double inside = deck.real_or("torus/n_inside_horizon", 5);
  if (deck.flag("torus/cutout")) {
    const double width =
        (outer - horizon) / (deck.real(deck.required("torus", "nx1_target")) - inside);
    return {outer - cells * width, outer};
  }
  const double width = (outer - horizon) / (cells - inside);
  return {horizon - (inside + 0.5) * width, outer};
}

Bounds bounds_in(const std::string& section, int axis, double cells, Deck& deck,
                 const DeckDialect& dialect) {
  if (axis == 0 && deck.word("phoebus/problem") == "torus")
    return phoebus_torus_bounds(cells, deck);
  const std::string min = fmt::format("x{}min", axis + 1);
  const std::string max = fmt::format("x{}max", axis + 1);
  const auto lacks = [&](const std::string& key) {
    return deck.parameters().find(section + '/' + key) == nullptr;
  };
  if (!dialect.is_spherical_kharma() || (!lacks(min) && !lacks(max)))
    return {deck.real(deck.required(section, min)), deck.real(deck.required(section, max))};
  const Bounds own = kharma_bounds(axis, cells, deck);
  return {deck.real_or(section + '/' + min, own.first),
          deck.real_or(section + '/' + max, own.second)};
}

}  // namespace

DeckDialect::DeckDialect(Deck& deck) : deck_(deck), code_(code_of(deck.parameters())) {}

std::string DeckDialect::deck_name() const {
  const std::array names{"an Athena++ deck", "an AthenaK deck", "a Parthenon deck",
                         "a KHARMA deck"};
  return names[static_cast<int>(code_)];
}

std::string DeckDialect::section(const std::string& name) const {
  return is_parthenon() ? "parthenon/" + name : name;
}

std::string DeckDialect::refinement() const {
  const std::string key =
      section(code_ == Code::athenak ? "mesh_refinement" : "mesh") + "/refinement";
  std::string kind = deck_.word(key, "none");
  if (kind == "static" || kind == "adaptive") return kind;
  if (lower_case(kind) != "none")
    deck_.parameters().find(key)->refuse("must be none, static or adaptive, not " + excerpt(kind));
  return is_parthenon() && deck_.flag("parthenon/mesh/multigrid") ? "static" : "none";
}

std::vector<std::string> DeckDialect::region_sections() const {
  return deck_.sections_from(region_prefix());
}

std::string DeckDialect::region_prefix() const {
  return is_parthenon()           ? "parthenon/static_refinement"
         : code_ == Code::athenak ? "refined_region"
                                  : "refinement";
}

std::array<bool, 2> DeckDialect::poles() const {
  if (code_ != Code::athena) return {};
  return {deck_.word("mesh/ix2_bc") == "polar", deck_.word("mesh/ox2_bc") == "polar"};
}

bool DeckDialect::is_spherical_kharma() const {
  if (code_ != Code::kharma) return false;
  const std::string base = deck_.word("coordinates/base");
  return !contains(base, "cartesian") && base != "minkowski";
}

std::string DeckDialect::boundary_key(int axis, int side) const {
  return code_ == Code::kharma
             ? fmt::format("boundaries/{}_x{}", side == 0 ? "inner" : "outer", axis + 1)
             : fmt::format("{}/{}x{}_bc", section("mesh"), side == 0 ? 'i' : 'o', axis + 1);
}

// Of the low side, or else of the high one.
std::string DeckDialect::boundary(int axis) const {
  const bool wraps_unless_told = code_ == Code::kharma && (axis == 2 || !is_spherical_kharma());
  return deck_.word(boundary_key(axis, 0),
                    deck_.word(boundary_key(axis, 1), wraps_unless_told ? "periodic" : ""));
}

std::array<bool, 3> DeckDialect::balanced_around(int dimensions) const {
  std::array<bool, 3> wraps{};
  for (int axis = 0; axis < dimensions; ++axis)
    wraps[axis] =
        code_ == Code::athena ? boundary(axis) == "periodic" : is_periodic(boundary(axis));
  return wraps;
}

// Athena++ fixes its ghosts when it is built, and has 2 unless its reconstruction needs more.
int DeckDialect::ghosts() const {
  if (code_ == Code::athena) {
    const std::string order = deck_.word("time/xorder", "2");
    const bool needs_even = refinement() != "none";
    return starts_with(order, "4") ? 4 : starts_with(order, "3") ? (needs_even ? 4 : 3) : 2;
  }
  const Parameter* given = deck_.parameters().find(
      code_ == Code::kharma ? "driver/nghost" : section("mesh") + "/nghost");
  return given != nullptr        ? static_cast<int>(deck_.whole(*given, 0, 1024))
         : code_ == Code::kharma ? 4
                                 : 2;
}

const Parameter* DeckDialect::packs_per_rank() const {
  return is_parthenon() ? deck_.parameters().find("parthenon/mesh/packs_per_rank") : nullptr;
}

MeshOptions DeckDialect::mesh_options(int dimensions, int blocks) const {
  MeshOptions options;
  auto& periodic = options.periodic.emplace();
  for (int axis = 0; axis < dimensions; ++axis) periodic[axis] = is_periodic(boundary(axis));
  options.ghosts = ghosts();

  const auto whole = [&](const Parameter& given) {
    return deck_.whole(given, -limits::partitions, 1 << 30);
  };
  std::int64_t pack = 0;  // less than 1 means all the blocks
  if (const Parameter* packs = packs_per_rank())
    pack = ceil_div(blocks, std::max<std::int64_t>(whole(*packs), 1));
  else if (const Parameter* size = is_parthenon() ? deck_.parameters().find(pack_key()) : nullptr)
    pack = whole(*size);
  if (pack > 0) options.pack_size = static_cast<int>(pack);
  return options;
}

void DeckDialect::refuse_misspellings() const {
  std::vector<std::string> refusals;
  const auto collect = [&](const auto& check) {
    try {
      check();
    } catch (const InputError& refusal) {
      refusals.emplace_back(refusal.what());
    }
  };
  for (int axis = 0; axis < 3; ++axis) {
    const Parameter* cells =
        deck_.parameters().peek(fmt::format("{}/nx{}", section("mesh"), axis + 1));
    if (cells != nullptr && (axis == 0 || cells->value != "1"))
      collect([&] { require_known_boundaries(axis); });
  }
  for (const auto& header : deck_.sections())
    collect([&] { require_not_misspelt(header.first, header.second); });
  if (!refusals.empty()) throw InputError({}, fmt::format("{}", fmt::join(refusals, "\n")));
}

// A Parthenon code may add boundaries of its own, so there only a word near `periodic` is refused.
void DeckDialect::require_known_boundaries(int axis) const {
  static const std::vector<std::string> known{
      "periodic", "shear_periodic", "polar",     "polar_wedge",  "outflow", "inflow",
      "reflect",  "reflecting",     "user",      "diode",        "vacuum",  "none",
      "undef",    "block",          "dirichlet", "transmitting", "bondi"};
  for (const int side : {0, 1}) {
    const Parameter* given = deck_.parameters().find(boundary_key(axis, side));
    if (given == nullptr) continue;
    const std::string kind = deck_.word(*given);
    const bool is_own = code_ == Code::parthenon && !is_near(kind, "periodic") &&
                        kind.find_first_of(" \"'") == std::string::npos;
    if (std::count(known.begin(), known.end(), kind) == 0 && !is_own)
      given->refuse(fmt::format("is {}, which is no boundary; {}", excerpt(kind),
                                suggestion(lower_case(kind), known)));
    if (is_periodic(kind) != is_periodic(boundary(axis)))
      given->refuse(fmt::format("and {} disagree on whether x{} is periodic", boundary_key(axis, 0),
                                axis + 1));
  }
}

// The code would ignore such a section, and so run on another mesh than its author meant.
void DeckDialect::require_not_misspelt(const std::string& name, const Origin& origin) const {
  const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  std::vector<std::string> sections{section("mesh"), section("meshblock"), region_prefix()};
  if (code_ == Code::athenak) sections.emplace_back("mesh_refinement");
  if (starts_with(name, region_prefix()) || std::count(sections.begin(), sections.end(), name) > 0)
    return;
  for (const std::string& right : sections) {
    if (!is_near(stem, right) && !is_near(section(stem), right)) continue;
    const std::string meant = right == region_prefix() ? right + name.substr(stem.size()) : right;
    std::vector<std::string> options;
    for (const std::string& key : deck_.parameters().keys_from(name + '/')) {
      const std::string own = key.substr(name.size());
      // Looking it up lets a --set of it pass, even for an axis that the mesh lacks.
      if (deck_.parameters().find(meant + own) != nullptr) continue;
      const std::array starts{"/nx",    "/x",          "/ix",     "/ox",
                              "/level", "/refinement", "/nghost", "/pack"};
      if (std::none_of(starts.begin(), starts.end(),
                       [&](const char* start) { return starts_with(own, start); }))
        continue;
      options.push_back(set_option(meant + own, deck_.parameters().peek(key)->value));
    }
    if (!options.empty())
      throw InputError(
          origin, fmt::format("the code would ignore <{}>; if <{}> is meant, rename it or give {}",
                              name, meant, fmt::join(options, " ")));
  }
}

double DeckDialect::face(const DeckAxis& axis, std::int64_t number, std::int64_t blocks) const {
  const double share = static_cast<double>(number) / static_cast<double>(blocks);
  if (code_ == Code::athenak)
    return (share * axis.max - share * axis.min) - (0.5 * axis.max - 0.5 * axis.min) +
           (0.5 * axis.min + 0.5 * axis.max);
  if (axis.growth != 1) {
    const auto cells = static_cast<double>(axis.cells);
    const double total = std::pow(axis.growth, cells);
    const double weight = (std::pow(axis.growth, share * cells) - total) / (1 - total);
    return axis.min * weight + axis.max * (1 - weight);
  }
  const std::int64_t twice_offset = (number - blocks / 2) + (number - (blocks + 1) / 2);
  const double offset = static_cast<double>(twice_offset) / (2.0 * static_cast<double>(blocks));
  return 0.5 * (axis.min + axis.max) + (offset * axis.max - offset * axis.min);
}

DeckAxis bounds_along(int axis, std::int64_t cells, Deck& deck, const DeckDialect& dialect) {
  const std::string section = dialect.section("mesh");
  const auto [min, max] = bounds_in(section, axis, static_cast<double>(cells), deck, dialect);
  if (!(min < max) || !std::isfinite(max - min)) {
    const Parameter* given = deck.parameters().peek(fmt::format("{}/x{}max", section, axis + 1));
    throw InputError(
        given != nullptr ? given->origin : Origin{deck.source()},
        fmt::format("the mesh's x{0}max, {1}, must be above its x{0}min, {2}", axis + 1, max, min));
  }
  const bool may_stretch = dialect.code() == DeckDialect::Code::athena;
  return {min, max, may_stretch ? deck.real_or(fmt::format("mesh/x{}rat", axis + 1), 1) : 1, cells};
}

}  // namespace partita::detail
