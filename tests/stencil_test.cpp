// The stencil's options against a model that looks up every neighbour, cell by cell.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unordered_map>

#include "miniapp/fields/seed.hpp"
#include "partitions/amr_generator.hpp"
#include "tests/random_layouts.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

struct Model {
  const Layout& layout;
  int radius = 1;
  int components = 1;
  int flops = 0;
  std::array<bool, 3> periodic{};
  bool coupled = false;
  bool corners = false;

  using LevelAndCell = std::pair<int, Point>;
  struct Hash {
    std::size_t operator()(const LevelAndCell& key) const noexcept {
      return key.second[0] + 1021 * (key.second[1] + 1031 * (key.second[2] + 1033L * key.first));
    }
  };
  using Cells = std::unordered_map<LevelAndCell, double, Hash>;

  // From the cell's own level, or else a coarser one, or else the mean of finer ones.
  double look_up(const Cells& u, int own, const Point& cell) const {
    if (const auto found = u.find({own, cell}); found != u.end()) return found->second;
    if (!coupled) return 0;
    for (int level = own - 1; level >= 0; --level) {
      const Point parent = coarsened({cell, cell}, layout.ratios_between(level, own)).lo;
      if (const auto found = u.find({level, parent}); found != u.end()) return found->second;
    }
    return mean_under(u, own, cell);
  }

  double mean_under(const Cells& u, int level, const Point& cell) const {
    if (const auto found = u.find({level, cell}); found != u.end()) return found->second;
    if (level + 1 == layout.level_count()) return 0;
    const Box children = refined({cell, cell}, layout.ratios(level + 1));
    double sum = 0;
    for_each_point(children, [&](const Point& child) { sum += mean_under(u, level + 1, child); });
    return sum / children.volume();
  }

  Cells step(const Cells& u) const {
    const std::vector<Box> domains = layout.domains();
    const int dimensions = layout.dimensions();
    Cells next;
    for (const auto& [key, value] : u) {
      const Box& domain = domains[key.first];
      double sum = 0;
      for (int axis = 0; axis < dimensions; ++axis) {
        for (int distance = -radius; distance <= radius; ++distance) {
          Point cell = key.second;
          cell[axis] += distance;
          if (periodic[axis])
            cell[axis] -=
                floor_div(cell[axis] - domain.lo[axis], domain.extent(axis)) * domain.extent(axis);
          if (distance != 0) sum += look_up(u, key.first, cell);
        }
      }
      double& result = next[key] = value + (sum - 2 * dimensions * radius * value) / (8 * radius);
      for (int done = 0; done < flops; done += 2) result = result * 1023 / 1024 + 1.0 / 1024;
    }
    for (int level = layout.level_count() - 1; level > 0 && coupled; --level)
      average_down(next, level);
    return next;
  }

  void average_down(Cells& u, int level) const {
    const Point ratio = layout.ratios(level);
    Cells means;
    for (const auto& [key, value] : u)
      if (key.first == level)
        means[{level - 1, coarsened({key.second, key.second}, ratio).lo}] +=
            value / box_of_size(ratio).volume();
    for (const auto& [key, mean] : means)
      if (u.count(key) > 0) u[key] = mean;
  }

  double answer() const {
    double total = 0;
    for (int c = 0; c < components; ++c) {
      Cells start;
      for (const Partition& partition : layout.partitions())
        for_each_point(partition.box, [&](const Point& cell) {
          start[{partition.level, cell}] = seed(cell[0], cell[1], cell[2], c);
        });
      for (const auto& [key, value] : step(step(step(start)))) total += value * start[key];
    }
    return total;
  }

  void expect_match(const std::string& strategies, const std::string& shape = "{}") const {
    const std::string options = fmt::format(
        "name: stencil, radius: {}, components: {}, flops: {}, periodic: [{}], levels: {}, shape: "
        "{}",
        radius, components, flops, fmt::join(periodic, ", "), coupled ? "coupled" : "independent",
        shape);
    SCOPED_TRACE(options);
    const Exit exit = run_yaml(yaml_of(layout) +
                               fmt::format("workloads: [{{label: copy, corners: {1}, {0}}}, "
                                           "{{label: direct, halo: direct, {0}}}]\n",
                                           options, corners) +
                               strategies + briefly);
    const double expected = answer();
    expect_answer(exit, "copy", expected);
    expect_answer(exit, "direct", expected);
  }
};

const std::string two_strategies = "strategies: [separate, fused]\n";

Layout hierarchy(int dimensions, int ratio, std::uint64_t seed) {
  const std::int64_t block = ratio == 3 ? 3 : 4;
  const std::int64_t side = block * (dimensions == 3 ? 2 : 5);
  const AmrRecipe recipe{{side, dimensions > 1 ? side : 1, dimensions > 2 ? side : 1},
                         dimensions,
                         3,
                         ratio,
                         block,
                         3 * block,
                         {{Shape::Kind::sphere, {0.1, 0.2, 0.1}, {}, 0.08}}};
  Random random(seed);
  return amr_hierarchy(recipe, random, {});
}

TEST(Stencil, RandomOptionsOnLayoutsWithHoles) {
  for (int seed = 0; seed < 36; ++seed) {
    Random random(seed);
    const int dimensions = 1 + seed % 3;
    const Box domain = random_domain(random, dimensions, dimensions == 3 ? 18 : 40);
    const Layout layout = random_cut(domain, dimensions, seed, 20);
    const auto up_to = [&](int most) { return static_cast<int>(random.between(0, most)); };
    Model{layout,
          1 + up_to(seed % 4 == 0 ? 7 : 3),
          1 + up_to(1),
          6 * up_to(1),
          {up_to(1) == 1, up_to(1) == 1, up_to(1) == 1},
          false,
          seed % 2 == 1}
        .expect_match(two_strategies);
  }
}

TEST(Stencil, CoupledLevelsWithARatioForEachAxis) {
  for (int seed = 0; seed < 10; ++seed) {
    Random random(seed);
    const int dimensions = 2 + seed % 2;
    Layout layout = random_cut(grown({}, 4, dimensions), dimensions, seed);
    layout.set_ratios(1, {random.between(1, 4), random.between(1, 4), random.between(1, 3)});
    const Layout covered =
        random_cut(shifted(grown({}, 3, dimensions), {-1, 0, 0}), dimensions, seed + 1, 30);
    for (const Partition& partition : covered.partitions())
      layout.add(refined(partition.box, layout.ratios(1)), 1, {"random"});
    Model{layout, 1 + seed % 4, 1, 0, {seed % 3 == 0, false, false}, true}.expect_match(
        two_strategies);
  }
}

// On a host, such boxes are read through copies of their faces.
TEST(Stencil, BoxesManyRadiiLong) {
  for (const int dimensions : {2, 3}) {
    for (const int radius : {1, 2, 3, 4, 7}) {
      Random random(radius);
      const Layout layout =
          uneven_grid({70, 45, dimensions == 3 ? 20 : 1}, dimensions, 3, 30, random, {});
      Model{layout, radius, 2, 2, {radius > 2, false, true}}.expect_match(two_strategies);
    }
  }
}

// On a GPU, each length has its own way to write whole sectors between the rows.
TEST(Stencil, RowsOfEachLengthWithinASector) {
  for (const int dimensions : {2, 3}) {
    for (const int length : {7, 8, 16, 17, 18, 19, 32}) {
      const bool periodic = dimensions == 2;
      const Layout layout =
          even_grid({3 * length, 10, dimensions == 3 ? 20 : 1}, dimensions, {length, 5, 10}, {});
      Model{layout, 1, 2, 0, {periodic, true, false}, false, length % 16 != 0 || periodic}
          .expect_match(two_strategies);
    }
  }
}

TEST(Stencil, TilesThatCutTheSideFaces) {
  Random random(5);
  const Layout layout = uneven_grid({40, 30, 12}, 3, 3, 20, random, {});
  for (const int radius : {1, 3})
    Model{layout, radius}.expect_match(two_strategies, "{tile: [8, 2, 2]}");
}

TEST(Stencil, APeriodicDomainThinnerThanTheRadius) {
  const Layout layout = even_grid({5, 1, 2}, 3, {2, 1, 1}, {});
  for (const int radius : {4, 8})
    Model{layout, radius, 1, 0, {true, true, true}, false, radius == 4}.expect_match(
        two_strategies);
}

TEST(Stencil, RowsLongerThanAHostBlock) {
  const Layout layout = random_cut({{0, 0, 0}, {5000, 9, 0}}, 2, 3);
  Model{layout, 2}.expect_match(two_strategies);
}

TEST(Stencil, CoupledLevelsUnderEveryVariant) {
  const Layout layout = hierarchy(3, 2, 1);
  Model{layout, 1, 1, 0, {}, true}.expect_match(every_variant);
}

TEST(Stencil, CoupledLevelsAtOtherRatiosAndRadii) {
  for (const int dimensions : {1, 2, 3}) {
    for (const int ratio : {2, 3, 4}) {
      const Layout layout = hierarchy(dimensions, ratio, ratio);
      Model{layout, 5 - ratio, dimensions == 2 ? 2 : 1, 0, {ratio == 3, ratio == 3, false},
            true,   ratio != 4}
          .expect_match(two_strategies);
    }
  }
}

// Blocks of 4 cells a side, refined twice towards one corner of the domain.
Layout leaves(int dimensions, const Point& ratios = {2, 2, 2}) {
  Layout layout(dimensions);
  Box rest = refined({}, 8, dimensions);
  layout.level(0).domain = rest;
  for (int level = 0; level < 3; ++level) {
    layout.set_ratios(level + (level < 2 ? 1 : 0), ratios);
    const std::vector<Box> blocks = chop(rest, {4, 4, 4});
    for (std::size_t n = level < 2 ? 1 : 0; n < blocks.size(); ++n)
      layout.add(blocks[n], level, {});
    if (level < 2) rest = refined(blocks[0], layout.ratios(level + 1));
  }
  return layout;
}

TEST(Stencil, CoupledLeavesTakeTheMeanOfFinerNeighbours) {
  Model{leaves(3), 1, 1, 0, {}, true, true}.expect_match(every_variant);
  for (const int dimensions : {1, 2, 3}) {
    for (const int radius : {2, 5}) {
      const Layout layout = leaves(dimensions, {2, radius == 2 ? 1 : 2, 2});
      Model{layout, radius, 2, 0, {true, false, true}, true, radius == 2}.expect_match(
          two_strategies);
    }
  }
}

TEST(Stencil, CouplingIsSkippedIfANeighbourLiesOverSeveralFinerBoxes) {
  const Exit exit = run_yaml(R"(
layout: {boxes: [{lo: [0], hi: [3]}, {lo: [8], hi: [9], level: 1},
                 {lo: [20], hi: [21], level: 2}, {lo: [22], hi: [23], level: 2}]}
workloads: [{name: stencil, label: near, levels: coupled},
            {name: stencil, label: far, levels: coupled, radius: 2}]
)" + briefly);
  EXPECT_THAT(exit.json, testing::HasSubstr("lies over several finer boxes"));
  EXPECT_EQ(answers_of(exit).count("near/fused/range"), 1U);
  EXPECT_EQ(answers_of(exit).count("far/fused/range"), 0U);
}

TEST(Stencil, CouplingReachesPastALevelThatIsNotNested) {
  Layout layout(2);
  layout.add({{-4, -4, 0}, {3, 3, 0}}, 0, {});
  layout.add({{-4, -4, 0}, {1, 1, 0}}, 1, {});
  layout.add({{-8, -2, 0}, {7, 5, 0}}, 2, {});
  Model{layout, 2, 1, 0, {}, true}.expect_match(two_strategies);
}

TEST(Stencil, CouplingIsSkippedIfAFineBoxCoversPartOfACoarseCell) {
  const Exit exit = run_yaml(R"(
layout: {boxes: [{lo: [0], hi: [7]}, {lo: [3], hi: [6], level: 1}]}
workloads: {stencil: {levels: coupled}, triad: {}}
)" + briefly);
  EXPECT_THAT(exit.json, testing::HasSubstr("does not cover whole coarse cells"));
  EXPECT_EQ(answers_of(exit).count("triad/fused/range"), 1U);
}

}  // namespace
}  // namespace partita::test
