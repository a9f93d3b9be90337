#include <set>

#include "tests/library/support.hpp"

namespace partita::library_test {
namespace {

using Leaf = std::pair<int, Point>;  // its level and its lowest cell

std::set<Leaf> leaves_in(const Layout& mesh) {
  std::set<Leaf> leaves;
  for (const Partition& one : mesh.partitions()) leaves.insert({one.level, one.box.lo});
  return leaves;
}

// Merges and splits as the flags say, and then splits any leaf that touches one two levels finer.
class PlainTree {
 public:
  PlainTree(const Layout& mesh, const std::vector<int>& flags, const std::array<bool, 3>& periodic)
      : dimensions_(mesh.dimensions()),
        domain_(mesh.domains()[0]),
        block_(mesh[0].box.extents()),
        periodic_(periodic),
        leaves(leaves_in(mesh)) {
    std::map<Leaf, int> votes;
    for (int p = 0; p < mesh.size(); ++p) {
      const Leaf leaf{mesh[p].level, mesh[p].box.lo};
      if (flags[p] > 0) split(leaf);
      if (flags[p] >= 0 || leaf.first == 0 || ++votes[parent_of(leaf)] < 1 << dimensions_) continue;
      for (const Leaf& sibling : children_of(parent_of(leaf))) leaves.erase(sibling);
      leaves.insert(parent_of(leaf));
    }
    for (bool changed = true; changed;) {
      changed = false;
      for (const Leaf& leaf : std::set(leaves)) {
        if (std::none_of(leaves.begin(), leaves.end(), [&](const Leaf& other) {
              return other.first > leaf.first + 1 && touch(leaf, other);
            }))
          continue;
        split(leaf);
        changed = true;
      }
    }
  }

 private:
  Box box_of(const Leaf& leaf) const { return shifted(box_of_size(block_), leaf.second); }

  std::vector<Leaf> children_of(const Leaf& leaf) const {
    std::vector<Leaf> children;
    for (const Box& box : chop(refined(box_of(leaf), 2, dimensions_), block_))
      children.emplace_back(leaf.first + 1, box.lo);
    return children;
  }

  Leaf parent_of(const Leaf& leaf) const {
    const Point corner = refined(domain_, 1 << (leaf.first - 1), dimensions_).lo;
    const Box inside = shifted(coarsened(box_of(leaf), 2), negated(corner));
    return {leaf.first - 1, shifted(refined(coarsened(inside, block_), block_), corner).lo};
  }

  void split(const Leaf& leaf) {
    leaves.erase(leaf);
    for (const Leaf& child : children_of(leaf)) leaves.insert(child);
  }

  bool touch(const Leaf& coarse, const Leaf& fine) const {
    const Box near =
        grown(refined(box_of(coarse), 1 << (fine.first - coarse.first), dimensions_), 1, 3);
    const Point period = refined(domain_, 1 << fine.first, dimensions_).extents();
    bool touches = false;
    for_each_point(grown({}, {periodic_[0], periodic_[1], periodic_[2]}), [&](const Point& image) {
      touches |= intersects(near, shifted(box_of(fine), product(image, period)));
    });
    return touches;
  }

  int dimensions_;
  Box domain_;
  Point block_;
  std::array<bool, 3> periodic_;

 public:
  std::set<Leaf> leaves;
};

Layout blocks_of(int dimensions, const Box& domain, const Point& block) {
  Layout mesh(dimensions);
  for (const Box& box : chop(domain, block)) mesh.add(box);
  return mesh;
}

TEST(Adapt, SplitsMergesAndBalancesAsAPlainTreeDoes) {
  int deepest = 0;
  for (int seed = 0; seed < 18; ++seed) {
    std::mt19937 random(seed);
    const int dimensions = 1 + seed % 3;
    Box domain{};
    Point block{1, 1, 1};
    std::array<bool, 3> periodic{};
    for (int axis = 0; axis < dimensions; ++axis) {
      block[axis] = 2 + 2 * static_cast<int>(random() % 2);
      domain.lo[axis] = static_cast<int>(random() % 9) - 4;
      domain.hi[axis] =
          domain.lo[axis] + block[axis] * static_cast<int>(1 + random() % (5 - dimensions)) - 1;
      periodic[axis] = random() % 2 == 0;
    }
    Layout mesh = blocks_of(dimensions, domain, block);
    for (int round = 0; round < 7 && mesh.size() < 150; ++round) {
      std::vector<int> flags(mesh.size(), -1);
      for (int& flag : flags) flag += random() % (2 << dimensions) == 0 ? 1 : 0;
      flags[random() % flags.size()] = round < 4 ? 1 : 0;
      const Layout next = adapt(mesh, flags, periodic);
      ASSERT_EQ(leaves_in(next), PlainTree(mesh, flags, periodic).leaves) << "seed " << seed;
      ASSERT_EQ(next.size(), static_cast<int>(leaves_in(next).size()));
      ASSERT_EQ(next.domains()[0], domain);
      mesh = next;
      deepest = std::max(deepest, mesh.level_count());
    }
  }
  EXPECT_GE(deepest, 4);
}

TEST(Adapt, ListsTheLeavesInZOrderAndOwnersFollowIt) {
  const Layout mesh = adapt(blocks_of(2, box_of_size({8, 8, 1}), {4, 4, 1}), {0, 1, 0, 0});
  std::vector<Point> corners;
  for (const Partition& leaf : mesh.partitions()) corners.push_back(leaf.box.lo);
  EXPECT_EQ(corners,
            (std::vector<Point>{
                {0, 0, 0}, {8, 0, 0}, {12, 0, 0}, {8, 4, 0}, {12, 4, 0}, {0, 4, 0}, {4, 4, 0}}));
  EXPECT_THAT(balanced_owners(mesh, 2, {1, 1, 1, 1, 1, 1, 6}),
              testing::ElementsAre(0, 0, 0, 0, 0, 0, 1));
  EXPECT_THAT(balanced_owners(mesh, 7), testing::ElementsAre(0, 1, 2, 3, 4, 5, 6));
  EXPECT_THAT([&] { balanced_owners(mesh, 2, {1}); }, throws<std::invalid_argument>("1 costs"));
}

TEST(Adapt, NamesWhatIsNoMeshOfEqualLeaves) {
  const auto adapting = [](const std::vector<std::array<int, 3>>& boxes, int ratio = 2) {
    return [=] {
      Layout mesh(1);
      mesh.set_ratios(1, {ratio, 1, 1});
      for (const auto& [level, lo, hi] : boxes) mesh.add({{lo, 0, 0}, {hi, 0, 0}}, level);
      adapt(mesh, {0, 0, 0});
    };
  };
  const auto refused = [](const char* words) { return throws<std::invalid_argument>(words); };
  EXPECT_THAT(adapting({{0, 0, 3}}), refused("1 boxes, but there are 3 flags"));
  EXPECT_THAT(adapting({{0, 0, 3}, {0, 4, 7}, {0, 8, 9}}),
              refused("equal size, but box (8) to (9)"));
  EXPECT_THAT(adapting({{0, 0, 3}, {1, 0, 3}, {1, 4, 7}}), refused("no nested levels"));
  EXPECT_THAT(adapting({{0, 0, 3}, {0, 4, 7}, {0, 12, 15}}), refused("level 0 has a hole"));
  EXPECT_THAT(adapting({{0, 0, 3}, {0, 5, 8}, {0, 12, 15}}),
              refused("(5) to (8) (number 1) is not"));
  EXPECT_THAT(adapting({{0, 0, 3}, {1, 12, 15}, {1, 16, 19}}, 3), refused("a ratio of 3"));
  EXPECT_THAT(
      [] {
        adapt(blocks_of(1, box_of_size({4, 1, 1}), {4, 1, 1}), {2});
      },
      refused("flag of 2"));
}

}  // namespace
}  // namespace partita::library_test
