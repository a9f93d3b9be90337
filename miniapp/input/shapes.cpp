#include "miniapp/input/shapes.hpp"

#include <fmt/format.h>

#include <set>

#include "miniapp/strategies/strategy.hpp"

namespace partita {
namespace {

constexpr std::size_t most_shapes = 1024;

std::array<int, 3> read_tile(const Setting& setting) {
  const std::vector<Setting> sides = setting.items();
  if (sides.size() > 3) setting.fail("has more than 3 sides; a list of tiles is a list of lists");
  std::array<int, 3> tile{1, 1, 1};
  for (std::size_t axis = 0; axis < sides.size(); ++axis)
    tile[axis] = static_cast<int>(sides[axis].whole(1, 1 << 20));
  if (std::int64_t{tile[0]} * tile[1] * tile[2] > 1 << 30) setting.fail("is larger than 2^30");
  return tile;
}

template <class Apply>
void multiply(ShapeSweep& sweep, const Setting& key, const std::vector<Setting>& values,
              const Apply& apply) {
  if (sweep.shapes.size() * values.size() > most_shapes)
    key.fail(fmt::format("makes more than the limit of {} combinations", most_shapes));
  if (values.size() > 1) sweep.swept.push_back(key.node().key);
  std::vector<LaunchShape> shapes;
  for (const LaunchShape& shape : sweep.shapes)
    for (const Setting& value : values) apply(value, shapes.emplace_back(shape));
  sweep.shapes = std::move(shapes);
}

}  // namespace

std::vector<LaunchShape> ShapeSweep::distinct(bool has_instances, KernelKind kernel,
                                              Policy policy) const {
  std::vector<LaunchShape> found;
  std::set<Facts> seen;
  for (const LaunchShape& given : shapes) {
    LaunchShape shape = kernel == KernelKind::tuned ? given.under(policy) : LaunchShape{};
    shape.instances = has_instances ? given.instances : 0;
    if (seen.insert(shape.given()).second) found.push_back(shape);
  }
  return found;
}

std::string ShapeSweep::name_of(const LaunchShape& shape) const {
  Facts varied;
  for (const auto& fact : shape.given())
    if (std::count(swept.begin(), swept.end(), fact.first) > 0) varied.push_back(fact);
  return to_string(varied, ",");
}

ShapeSweep read_shapes(Options& workload) {
  ShapeSweep sweep;
  const auto given = workload.find("shape");
  if (!given) return sweep;
  Options options = given->options();
  for (const ShapeKey& key : shape_keys) {
    const int most = key.member == &LaunchShape::instances ? most_instances : 1 << 30;
    if (const auto values = options.find(key.name))
      multiply(sweep, *values, values->items(), [&](const Setting& value, LaunchShape& shape) {
        shape.*key.member = static_cast<int>(value.whole(1, most));
      });
  }
  if (const auto tiles = options.find("tile"))
    multiply(sweep, *tiles, tiles->items()[0].is_list() ? tiles->items() : std::vector{*tiles},
             [](const Setting& value, LaunchShape& shape) { shape.tile = read_tile(value); });
  options.finish();
  return sweep;
}

Node node_of(const LaunchShape& shape) {
  Node node = Node::empty(Node::Kind::map);
  for (const auto& [name, member] : shape_keys)
    if (shape.*member > 0) node.add(name, Node::of(std::int64_t{shape.*member}));
  if (shape.tile_size() > 0) {
    Node& tile = node.add("tile", Node::empty(Node::Kind::list));
    for (const int side : shape.tile) tile.children.push_back(Node::of(std::int64_t{side}));
  }
  return node;
}

}  // namespace partita
