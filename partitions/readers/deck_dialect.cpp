#include "partitions/readers/deck_dialect.hpp"

#include <fmt/format.h>

#include <cmath>

#include "partitions/text/text.hpp"

namespace partita::detail {
namespace {

DeckDialect::Code code_of(const Parameters& parameters) {
  using Code = DeckDialect::Code;
  const auto has = [&](const char* start) { return !parameters.keys_from(start).empty(); };
  if (has("parthenon/")) return has("coordinates/base") ? Code::kharma : Code::parthenon;
  const bool is_athenak = has("mesh_refinement/") || has("refined_region") ||
                          (has("mesh/nghost") && !has("mesh/refinement")) || has("time/evolution");
  return is_athenak ? Code::athenak : Code::athena;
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
  const std::string kind =
      deck_.word(section(code_ == Code::athenak ? "mesh_refinement" : "mesh") + "/refinement");
  if (kind == "static" || kind == "adaptive") return kind;
  return is_parthenon() && deck_.flag("parthenon/mesh/multigrid") ? "static" : "none";
}

std::vector<std::string> DeckDialect::region_sections() const {
  std::vector<std::string> sections =
      deck_.sections_from(is_parthenon() ? "parthenon/static_refinement" : "refinement");
  if (code_ == Code::athenak)
    for (const std::string& name : deck_.sections_from("refined_region")) sections.push_back(name);
  return sections;
}

std::array<bool, 2> DeckDialect::poles() const {
  if (code_ != Code::athena) return {};
  return {deck_.word("mesh/ix2_bc") == "polar", deck_.word("mesh/ox2_bc") == "polar"};
}

bool DeckDialect::wraps(int axis) const {
  if (code_ == Code::kharma) {
    const std::string base = deck_.word("coordinates/base");
    const bool spherical = !contains(base, "cartesian") && base != "minkowski";
    return deck_.word(fmt::format("boundaries/inner_x{}", axis + 1),
                      spherical && axis < 2 ? "" : "periodic") == "periodic";
  }
  const std::string kind = deck_.word(fmt::format("{}/ix{}_bc", section("mesh"), axis + 1));
  return kind == "periodic" || (code_ == Code::athenak && kind == "shear_periodic");
}

MeshOptions DeckDialect::mesh_options(int dimensions) const {
  MeshOptions options;
  auto& periodic = options.periodic.emplace();
  for (int axis = 0; axis < dimensions; ++axis) periodic[axis] = wraps(axis);

  // Athena++ fixes its ghosts when it is built, and has 2 unless told otherwise.
  const Parameter* ghosts =
      code_ == Code::athena
          ? nullptr
          : deck_.parameters().find(code_ == Code::kharma ? "driver/nghost"
                                                          : section("mesh") + "/nghost");
  options.ghosts = ghosts != nullptr ? static_cast<int>(leading_whole(*ghosts, 0, 1024))
                                     : (code_ == Code::kharma ? 4 : 2);

  const Parameter* pack = is_parthenon() ? deck_.parameters().find(pack_key()) : nullptr;
  const std::int64_t blocks =
      pack != nullptr ? leading_whole(*pack, -limits::partitions, 1 << 30) : 0;
  if (blocks > 0) options.pack_size = static_cast<int>(blocks);  // less means all of them
  return options;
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

}  // namespace partita::detail
