#include "miniapp/program/shape.hpp"

#include <algorithm>

#include "partita/benchmarking.hpp"

namespace partita {
namespace {

[[noreturn]] void refuse(const LaunchShape& one_key, const std::string& reason) {
  throw Unsupported("shape." + to_string(one_key.given()) + " cannot run: " + reason);
}

}  // namespace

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
  if (tile_size() > 0)
    facts.emplace_back("tile", tile_text({tile.begin(), tile.end() - (tile[2] > 1 ? 0 : 1)}));
  return facts;
}

void require_shape(bool possible, ShapeKey::Member key, const LaunchShape& shape,
                   const std::string& reason) {
  LaunchShape one_key;
  one_key.*key = shape.*key;
  if (shape.*key > 0 && !possible) refuse(one_key, reason);
}

void require_tile(bool possible, const LaunchShape& shape, const std::string& reason) {
  LaunchShape one_key;
  one_key.tile = shape.tile;
  if (shape.tile_size() > 0 && !possible) refuse(one_key, reason);
}

void UsedShape::merge(const UsedShape& other) {
  for (const ShapeKey& key : shape_keys)
    this->*key.member = std::max(this->*key.member, other.*key.member);
  tile = std::max(tile, other.tile);
  block_limit = std::max(block_limit, other.block_limit);
  tile_threads = std::max(tile_threads, other.tile_threads);
  chosen_tile = std::max(chosen_tile, other.chosen_tile);
}

Facts UsedShape::facts() const {
  Facts facts = given();
  if (block_limit > 0) facts.emplace_back("block_limit", std::int64_t{block_limit});
  if (tile_threads > 0) facts.emplace_back("tile_threads", std::int64_t{tile_threads});
  if (!chosen_tile.empty()) facts.emplace_back("tile", tile_text(chosen_tile));
  return facts;
}

}  // namespace partita
