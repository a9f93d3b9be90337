#include "partitions/readers/deck_bounds.hpp"

#include <fmt/format.h>

#include <cmath>

#include "partitions/text/text.hpp"

namespace partita::detail {
namespace {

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
