#include "miniapp/advise/blocks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>

namespace partita {
namespace {

Point longest_sides(const Layout& layout) {
  Point sides{1, 1, 1};
  for (const Partition& partition : layout.partitions())
    for (int axis = 0; axis < 3; ++axis)
      sides[axis] = std::max(sides[axis], partition.box.extent(axis));
  return sides;
}

// A block is no longer than the mesh.
Point sides_within(const Case& the_case, std::int64_t block) {
  Point sides = the_case.layout.whole().domains().front().extents();
  for (std::int64_t& side : sides) side = std::min(side, block);
  return sides;
}

bool divides_the_mesh(const Case& the_case, std::int64_t block) {
  const Point mesh = the_case.layout.whole().domains().front().extents();
  const Point sides = sides_within(the_case, block);
  return std::equal(mesh.begin(), mesh.end(), sides.begin(),
                    [](std::int64_t cells, std::int64_t side) { return cells % side == 0; });
}

// Powers of two, or for a deck the nearest sizes that its code accepts.
std::set<int> usual_blocks(const Case& the_case, int ghosts) {
  const int dimensions = the_case.layout.dimensions();
  const int smallest = dimensions == 3 ? 8 : dimensions == 2 ? 16 : 64;
  std::set<int> blocks;
  for (int wanted = smallest; wanted <= 16 * smallest; wanted *= 2) {
    const auto distance = [&](int block) { return std::abs(std::log2(1.0 * block / wanted)); };
    std::optional<int> nearest;
    for (int block = std::max(wanted / 2, 2 * ghosts); block < 2 * wanted; block += 2)
      if ((!the_case.block_keys.of_deck || divides_the_mesh(the_case, block)) &&
          (!nearest || distance(block) < distance(*nearest)))
        nearest = block;
    if (nearest) blocks.insert(*nearest);
  }
  return blocks;
}

Names settings_for(const BlockKeys& keys, const Point& sides) {
  Names settings;
  for (const std::string& key : keys.sides)
    settings.push_back(fmt::format("{}={}", key, sides[settings.size()]));
  return settings;
}

bool same_boxes(const Case& one, const Case& other) {
  const std::vector<Partition>& first = one.layout.whole().partitions();
  const std::vector<Partition>& second = other.layout.whole().partitions();
  return std::equal(
      first.begin(), first.end(), second.begin(), second.end(),
      [](const Partition& a, const Partition& b) { return a.box == b.box && a.level == b.level; });
}

BlockSize cut_into(int block, const Case& present, const ReadAgain& read_again) {
  const BlockKeys& keys = present.block_keys;
  BlockSize size;
  size.block = block;
  size.name = std::to_string(block);
  size.settings =
      settings_for(keys, keys.of_deck ? sides_within(present, block) : Point{block, block, block});
  try {
    size.the_case = read_again(keys.sides.empty() ? Names{fmt::format("layout.max_box={}", block)}
                                                  : size.settings);
    const Point sides = longest_sides(size.the_case->layout.whole());
    if (keys.of_deck)
      size.block = static_cast<int>(
          std::min<std::int64_t>(block, *std::max_element(sides.begin(), sides.end())));
    size.name = std::to_string(size.block);
  } catch (const InputError& error) {
    size.skipped = error.what();
  }
  return size;
}

// Fixed boxes go by their longest side, since that is what chopping them sets.
BlockSize as_it_is(const Case& present, const ReadAgain& read_again) {
  const int dimensions = present.layout.dimensions();
  Point sides = longest_sides(present.layout.whole());
  if (present.block_keys.sides.empty())
    std::fill_n(sides.begin(), dimensions, *std::max_element(sides.begin(), sides.end()));
  const double side = std::round(std::pow(box_of_size(sides).volume(), 1.0 / dimensions));
  const bool is_cube =
      std::count(sides.begin(), sides.begin() + dimensions, sides[0]) == dimensions;
  BlockSize size;
  size.block = static_cast<int>(std::min<double>(side, std::numeric_limits<int>::max()));
  size.name =
      fmt::format("{}", fmt::join(sides.begin(), sides.begin() + (is_cube ? 1 : dimensions), "x"));
  size.the_case = read_again({});
  size.is_present = true;
  return size;
}

}  // namespace

std::vector<BlockSize> block_sizes(const Case& present, std::vector<int> blocks, int ghosts,
                                   const ReadAgain& read_again) {
  const bool chosen_by_user = !blocks.empty();
  std::vector<BlockSize> sizes{as_it_is(present, read_again)};
  for (const int block :
       chosen_by_user ? std::set(blocks.begin(), blocks.end()) : usual_blocks(present, ghosts)) {
    BlockSize size = cut_into(block, present, read_again);
    const auto same = std::find_if(sizes.begin(), sizes.end(), [&](const BlockSize& earlier) {
      return size.the_case && earlier.the_case && same_boxes(*size.the_case, *earlier.the_case);
    });
    if (same != sizes.end()) {
      if (!chosen_by_user || same->name == std::to_string(block)) continue;
      size.block = block;
      size.name = std::to_string(block);
      size.skipped = fmt::format("it gives the same boxes as {}", same->name);
      size.the_case.reset();
    }
    sizes.push_back(std::move(size));
  }
  std::stable_sort(sizes.begin(), sizes.end(),
                   [](const BlockSize& a, const BlockSize& b) { return a.block < b.block; });
  return sizes;
}

double ghost_overhead(const Layout& layout, int ghosts) {
  double with_ghosts = 0;
  for (const Partition& partition : layout.partitions())
    with_ghosts += grown(partition.box, ghosts, layout.dimensions()).volume();
  return with_ghosts / static_cast<double>(layout.cells()) - 1;
}

}  // namespace partita
