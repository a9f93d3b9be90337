#include <fmt/format.h>
#include <fmt/ranges.h>

#include "partitions/overlaps.hpp"
#include "partitions/text/text.hpp"
#include "tests/layout_support.hpp"
#include "tests/random_layouts.hpp"

namespace partita::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string amrex_text(const Box& box, int dimensions) {
  const auto tuple = [&](const Point& point) {
    return fmt::format("({})", fmt::join(point.begin(), point.begin() + dimensions, ","));
  };
  return fmt::format("({} {} {})\n", tuple(box.lo), tuple(box.hi), tuple({}));
}

TEST(Readers, RandomLayoutsSurviveEveryFormatHoweverSaved) {
  const TemporaryFolder folder;
  for (int seed = 0; seed < 12; ++seed) {
    const int dimensions = 1 + seed % 3;
    const Box domain = grown({}, 12, dimensions);
    const Layout layout = random_cut(domain, dimensions, seed, 20);
    std::string list;
    std::string table;
    for (const Partition& partition : layout.partitions()) {
      const Box& box = partition.box;
      list += amrex_text(box, dimensions);
      table += fmt::format("{},{}\n", fmt::join(box.lo.begin(), box.lo.begin() + dimensions, ","),
                           fmt::join(box.hi.begin(), box.hi.begin() + dimensions, ","));
    }
    const std::string with_domain =
        fmt::format("{} {}\n{}", amrex_text(domain, dimensions), layout.size(), list);
    for (const std::string& text :
         {fmt::format("({} 0\n{})\n", layout.size(), list),
          fmt::format("({} 0\n{}", layout.size(), list), with_domain, "1\n" + with_domain, table}) {
      std::vector<std::string> ways = resaved(text);
      ways.insert(ways.end(), {text, replaced(text, ",", " ,\t"),
                               "# boxes\n\n" + replaced(text, "\n", " # note\n\n")});
      for (const std::string& saved : ways)
        ASSERT_EQ(boxes_of(read_layout(folder.write("boxes", saved)).layout), boxes_of(layout))
            << saved;
    }
  }
}

TEST(Readers, MultilevelGridsMayHoldMoreLevelsThanTheyDeclare) {
  const LayoutFile file =
      parse_layout("1\n((0) (7)) 1\n((0) (7))\n((0) (31)) 1\n((4) (11))\n", "f");
  EXPECT_THAT(boxes_of(file.layout),
              ElementsAre(std::pair(0, Box{{0}, {7}}), std::pair(1, Box{{4}, {11}})));
  EXPECT_EQ(file.layout.ratios(1)[0], 4);
  EXPECT_THAT(file.warnings, ElementsAre(HasSubstr("declares 1 levels, but holds 2")));
}

TEST(Readers, FixedGridsAreInTheCoarserLevelsIndices) {
  const std::string text =
      "2 levels\n1 box\n((1,2) (3,4) (0,0)) the first (of two)\n1\n((4,4) (4,5))\n";
  EXPECT_THAT(parse(text, {2, 4}), ElementsAre(std::pair(1, Box{{2, 4}, {7, 9}}),
                                               std::pair(2, Box{{16, 16}, {19, 23}})));
  EXPECT_THAT(error_in(text), HasSubstr("layout.ratio"));
}

TEST(Readers, Plotfile) {
  const TemporaryFolder folder;
  folder.write("plt/Header",
               "HyperCLaw-V1.1\n2\nY(H2)\n3 body rate\n2\n0.5\n1\n0 0\n1 1\n4 2\n((0,0) (7,7) "
               "(0,0)) ((0,0) (31,31) (0,0))\n0 0\n");
  folder.write("plt/Level_0/Cell_H",
               "1\n1\n2\n0\n(1 0\n((0,0) (7,7) (0,0))\n)\n1\nFabOnDisk: Cell_D_00000 0\n");
  folder.write("plt/Level_1/Cell_H", "1\n1\n2\n(1,1)\n(1 0\n((8,8) (15,11) (0,0))\n)\n");
  const Layout layout = read_layout(folder.path("plt")).layout;
  EXPECT_THAT(boxes_of(layout),
              ElementsAre(std::pair(0, Box{{0, 0}, {7, 7}}), std::pair(1, Box{{8, 8}, {15, 11}})));
  EXPECT_EQ(layout.ratios(1)[0], 4);
}

std::string enzo_grid(int number, int rank, const char* end, const char* left, const char* right) {
  return fmt::format(
      "\nGrid = {}\nGridRank = {}\nGridStartIndex = {}\nGridEndIndex = {}\nGridLeftEdge = "
      "{}\nGridRightEdge = {}\n",
      number, rank, rank == 2 ? "3 3" : "3 3 3", end, left, right);
}

TEST(Readers, Enzo) {
  const std::string text =
      enzo_grid(1, 2, "10 10", "-1 0", "1 2") +
      "Pointer: Grid[1]->NextGridThisLevel = 0\nPointer: Grid[1]->NextGridNextLevel = 2\n" +
      enzo_grid(2, 2, "6 4", "-0.5 1", "0 1.25");
  EXPECT_THAT(parse(text),
              ElementsAre(std::pair(0, Box{{0, 0}, {7, 7}}), std::pair(1, Box{{4, 8}, {7, 9}})));
  EXPECT_THAT(error_in(text + "Pointer: Grid[2]->NextGridNextLevel = 3\n"),
              HasSubstr("f:11: this grid points to grid 3"));
  EXPECT_THAT(error_in(text + "Pointer: Grid[2]->NextGridNextLevel = 1\n"),
              HasSubstr("pointed to twice"));
}

TEST(Readers, EnzoInThreeDimensionsWithSiblings) {
  const std::string text = enzo_grid(1, 3, "10 6 18", "0 0 0", "1 0.5 2") +
                           "Pointer: Grid[1]->NextGridNextLevel = 2\n" +
                           enzo_grid(2, 3, "4 6 8", "0 0.25 1", "0.125 0.5 1.375") +
                           "Pointer: Grid[2]->NextGridThisLevel = 3\n" +
                           enzo_grid(3, 3, "6 4 4", "0.5 0 0.25", "0.75 0.125 0.375");
  EXPECT_THAT(parse(text), ElementsAre(std::pair(0, Box{{0, 0, 0}, {7, 3, 15}}),
                                       std::pair(1, Box{{0, 4, 16}, {1, 7, 21}}),
                                       std::pair(1, Box{{8, 0, 4}, {11, 1, 5}})));
}

TEST(Readers, EverySampleHoweverSaved) {
  std::vector<std::filesystem::path> samples{fixture("amrex"), fixture("athena")};
  if (const auto real = real_layout("")) samples.emplace_back(*real);
  const TemporaryFolder folder;
  int tried = 0;
  for (const std::filesystem::path& root : samples) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
      const std::filesystem::path& path = entry.path();
      const bool is_folder = std::filesystem::exists(path / "Header");
      if (!is_folder &&
          (entry.is_directory() || entry.file_size() > 100'000 || path.extension() == ".athdf"))
        continue;
      LevelBoxes clean;
      if (error_from([&] { clean = boxes_of(read_layout(path, with_ratios({2})).layout); }) !=
              "no error" ||
          path.filename() == "Header")
        continue;
      std::vector<std::filesystem::path> parts{path};
      if (is_folder) parts.assign(std::filesystem::recursive_directory_iterator(path), {});
      for (std::size_t way = 0; way < resaved("").size(); ++way) {
        const auto copy_of = [&](const std::filesystem::path& part) {
          return part.lexically_relative(root.parent_path());
        };
        for (const std::filesystem::path& part : parts)
          if (std::filesystem::is_regular_file(part))
            folder.write(copy_of(part), resaved(read_text(part, 1))[way]);
        EXPECT_EQ(boxes_of(read_layout(folder.path(copy_of(path)), with_ratios({2})).layout), clean)
            << path << way;
      }
      ++tried;
    }
  }
  EXPECT_GE(tried, 11);
}

TEST(Readers, ErrorsNameTheLineAndTheCause) {
  const std::vector<std::pair<const char*, const char*>> faults{
      {"(2 0\n((0,0) (1,1) (0,0))\n", "f:2: line 1 announces 2 boxes, but the file ends after 1"},
      {"(1 0\n((0) (1))\n((2) (3))\n)", "f:3: there are more boxes than"},
      {"(1 0\n((0,0) (1,", "f:2: expected an index, but the file ends"},
      {"(1 0\n((0,0) (1,1) (2,0)))", "f:2: a box's type must be 0 or 1"},
      {"(2 0\n((0,0) (1,1))\n((5) (6)))", "f:3: a 1-D box among 2-D ones"},
      {"(1 0\n\n((0,5) (1,4)))", "f:3: box (0,5) to (1,4) has hi below lo along j"},
      {"(1 0\n((0) (1.5)))", "f:2: an index must be a whole number"},
      {"(1 0\n((0,0,0) (1e9,1e9,1e9)))", "more cells than the limit"},
      {"(0 0 )", "holds no boxes"},
      {"2\n((0) (7)) 1\n((0) (7))\n", "f:1: declares 2 levels, but holds 1"},
      {"FAB ((8, (64 11 52 0 1 12 0 1023)))\n", "is an AMReX data file"},
      {"\xFF\xFEl", "UTF-16"},
      {"ProblemType = 30\nTopGridRank = 3\n", "parameters, but neither amr.n_cell"},
      {"hello\n", "the format is not one that Partita reads"},
      {"[Grid]\nX1-grid 1 0.0 64 u 1.0\n", "the format is not one that Partita reads"},
      {"nblockx = 4\nlrefine_max = 3\n", "is not in a format that Partita reads"}};
  for (const auto& [text, message] : faults) EXPECT_THAT(error_in(text), HasSubstr(message));
}

TEST(Readers, RealLayouts) {
  using Counts = std::vector<std::pair<std::int64_t, std::int64_t>>;
  const std::vector<std::tuple<const char*, Counts, std::size_t>> files{
      {"ba.23925", {{23925, 1526833152}}, 0},
      {"gr0_3d.4608_4levels",
       {{1728, 191102976}, {1831, 138609664}, {2449, 197411328}, {7053, 559769600}},
       0},
      {"fixed_grids.init", {{0, 0}, {5, 6424}, {4, 6440}, {0, 0}}, 3}};
  for (const auto& [name, expected, overlaps] : files) {
    const auto path = real_layout(name);
    if (!path) GTEST_SKIP() << "PARTITA_LAYOUTS does not hold " << name;
    const Layout layout = read_layout(*path, with_ratios({2})).layout;
    Counts counts;
    for (const Level& level : layout.levels()) counts.emplace_back(level.boxes, level.cells);
    EXPECT_EQ(counts, expected) << name;
    EXPECT_EQ(find_overlaps(layout, BoxIndex(layout), 100).size(), overlaps) << name;
  }
}

}  // namespace
}  // namespace partita::test
