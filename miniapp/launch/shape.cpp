#include "miniapp/launch/shape.hpp"

namespace partita {

const std::vector<std::string>& policy_names() {
  static const std::vector<std::string> names{"range", "mdrange", "team"};
  return names;
}

LaunchShape LaunchShape::under(Policy policy) const {
  LaunchShape shape = *this;
  if (policy != Policy::team) shape.team = shape.vector = shape.league = 0;
  if (policy != Policy::mdrange) shape.tile = {};
  return shape;
}

Facts LaunchShape::given() const {
  Facts facts;
  for (const auto& [name, member] : shape_keys)
    if (this->*member > 0) facts.emplace_back(name, std::int64_t{this->*member});
  if (tile_size() > 0) facts.emplace_back("tile", tile_text(tile));
  return facts;
}

std::string tile_text(const std::array<int, 3>& tile) {
  return std::to_string(tile[0]) + "x" + std::to_string(tile[1]) +
         (tile[2] > 1 ? "x" + std::to_string(tile[2]) : "");
}

}  // namespace partita
