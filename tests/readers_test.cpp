#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>

#include "partitions/overlaps.hpp"
#include "partitions/readers/layout_file.hpp"
#include "tests/random_layouts.hpp"
#include "tests/support.hpp"

namespace partita::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Boxes = std::vector<std::pair<int, Box>>;

Boxes boxes_of(const Layout& layout) {
  Boxes boxes;
  for (const Partition& partition : layout.partitions())
    boxes.emplace_back(partition.level, partition.box);
  return boxes;
}

Boxes parse(const std::string& text, const std::vector<int>& ratios = {}) {
  return boxes_of(parse_layout(text, "f", ratios).layout);
}

std::string error_in(const std::string& text) {
  try {
    parse(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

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
      const auto replaced = [&](const char* from, const char* to) {
        return std::regex_replace(text, std::regex(from), to);
      };
      for (const std::string& saved :
           {text, "\xEF\xBB\xBF" + replaced("\n", "\r\n"), replaced("\n", "\r"),
            replaced(",", " ,\t"), "# boxes\n\n" + replaced("\n", " # note\n\n")})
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
  EXPECT_EQ(file.layout.levels()[1].ratio, 4);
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
  EXPECT_EQ(layout.levels()[1].ratio, 4);
}

TEST(Readers, Enzo) {
  const auto grid = [](int number, const char* end, const char* left, const char* right) {
    return fmt::format(
        "\nGrid = {}\nGridRank = 2\nGridStartIndex = 3 3\nGridEndIndex = {}\nGridLeftEdge = "
        "{}\nGridRightEdge = {}\n",
        number, end, left, right);
  };
  const std::string text =
      grid(1, "10 10", "-1 0", "1 2") +
      "Pointer: Grid[1]->NextGridThisLevel = 0\nPointer: Grid[1]->NextGridNextLevel = 2\n" +
      grid(2, "6 4", "-0.5 1", "0 1.25");
  EXPECT_THAT(parse(text),
              ElementsAre(std::pair(0, Box{{0, 0}, {7, 7}}), std::pair(1, Box{{4, 8}, {7, 9}})));
  EXPECT_THAT(error_in(text + "Pointer: Grid[2]->NextGridNextLevel = 3\n"),
              HasSubstr("f:11: this grid points to grid 3"));
  EXPECT_THAT(error_in(text + "Pointer: Grid[2]->NextGridNextLevel = 1\n"),
              HasSubstr("pointed to twice"));
}

TEST(Readers, TablesAsSpreadsheetsSaveThem) {
  for (const char* text :
       {"level,lo_i,lo_j,hi_i,hi_j\n1,-2,0,10,3\n",
        "Boxes of run 12;;;;;\n;;;;;\nName;XLo;XHi;YLo;YHi;Lev\n\"a;b\";-2;010;0;3.0;1\n;;;;;\n",
        "\"Lo X\"\t\"Lo Y\"\t\"Hi X\"\t\"Hi Y\"\tLEVEL\n-2\t0\t1e1\t3\t1",
        "  level  imin  jmin  imax  jmax\n      1    -2     0    10     3\n"})
    EXPECT_THAT(parse(text), ElementsAre(std::pair(1, Box{{-2, 0}, {10, 3}}))) << text;
}

TEST(Readers, ErrorsNameTheLineAndTheCause) {
  const std::vector<std::pair<const char*, const char*>> faults{
      {"(2 0\n((0,0) (1,1) (0,0))\n", "f:2: line 1 announces 2 boxes, but the file ends after 1"},
      {"(1 0\n((0) (1))\n((2) (3))\n)", "f:3: there are more boxes than"},
      {"(1 0\n((0,0) (1,", "f:2: expected an index, but the file ends"},
      {"(1 0\n((0,0) (1,1) (1,0)))", "f:2: this box is nodal"},
      {"(2 0\n((0,0) (1,1))\n((5) (6)))", "f:3: a 1-D box among 2-D ones"},
      {"(1 0\n\n((0,5) (1,4)))", "f:3: box (0,5) to (1,4) has hi below lo along j"},
      {"(1 0\n((0) (1.5)))", "f:2: an index must be a whole number"},
      {"(1 0\n((0,0,0) (1e9,1e9,1e9)))", "more cells than the limit"},
      {"(0 0 )", "holds no boxes"},
      {"2\n((0) (7)) 1\n((0) (7))\n", "f:1: declares 2 levels, but holds 1"},
      {"lo,hi\n#REF!,2\n3,4\n", "f:2: '#REF!' is a spreadsheet's error"},
      {"lo,hi\n1,2\n3\n", "f:3: this row has 1 columns"},
      {"a,b,c,d\n0,1,2,3\n", "f:1: these columns are not known"},
      {"0 0 0 7 7\n", "needs a header"},
      {"hello\n", "neither a YAML case nor a layout"}};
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
    const Layout layout = read_layout(*path, {2}).layout;
    Counts counts;
    for (const Level& level : layout.levels()) counts.emplace_back(level.boxes, level.cells);
    EXPECT_EQ(counts, expected) << name;
    EXPECT_EQ(find_overlaps(layout, BoxIndex(layout), 100).size(), overlaps) << name;
  }
}

}  // namespace
}  // namespace partita::test
