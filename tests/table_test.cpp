// A table gives the same boxes as the clean one, or a message that names the cause.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "partitions/random.hpp"
#include "partitions/readers/mapping.hpp"
#include "tests/layout_support.hpp"

namespace partita::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const LevelBoxes two_boxes{{0, {{-2, 0}, {7, 7}}}, {1, {{4, 4}, {11, 1001}}}};

TEST(Tables, AsPeopleAndProgramsSaveThem) {
  for (const std::string text :
       {"level,lo_i,lo_j,hi_i,hi_j\n0,-2,0,7,7\n1,4,4,11,1001\n",
        "note,level,lo_i,lo_j,hi_i,hi_j,rank\n,0,-2,0,7,7,9\nfine,1,4,4,11,1001,12\n",
        "level\tnote\tlo_i\tlo_j\thi_i\thi_j\trank\n0\t\t-"
        "2\t0\t7\t7\t9\n1\tfine\t4\t4\t11\t1001\t12\n",
        ",level,lo_i,lo_j,hi_i,hi_j\n0,0,-2,0,7,7\n1,1,4,4,11,1001\n",
        "\tlevel\tlo_i\tlo_j\thi_i\thi_j\tnote\n0\t0\t-2\t0\t7\t7\t\n1\t1\t4\t4\t11\t1001\tx\n",
        "\"level\" \"lo_i\" \"lo_j\" \"hi_i\" \"hi_j\"\n\"1\" 0 -2 0 7 7\n\"2\" 1 4 4 11 1001\n",
        "name,level,lo_i,lo_j,hi_i,hi_j\n\"inlet; \"\"left\"\", 2\",0,-2,0,7,7\n\"patch #2\n# "
        "1,2\",1,4,4,11,1001\n",
        "box #,level,lo_i,lo_j,hi_i,hi_j\npatch #1,0,-2,0,7,7\n5\" pipe,1,4,4,11,1001 # last, "
        "really\n",
        "#,level,lo_i,lo_j,hi_i,hi_j\n1,0,-2,0,7,7\n2,1,4,4,11,1001\n",
        "Boxes of run "
        "12;;;;;\n;;;;;\nName;ILo;IHi;JLo;JHi;Lev\n\"a;b\";-2;007;0;7,0;0\nc;4;11;4;1001;1\n;;;;;"
        "\n",
        "sep=;\nAMR level;i low;j low;i high;j high\n0;-2;0;7;7\n1;4;4;11;1001\n",
        "  level   lo i   lo j   hi i   hi j\n      0     -2      0      7      7\n      1      4  "
        "    4     11   1001\n",
        "level\t\tlo_i\tlo_j\thi_i\thi_j\n0\t\t\t-2\t0\t\t7\t7\n1\t4\t4\t11\t1001\n",
        " level lo_i lo_j hi_i hi_j\n0 0 -2 0 7 7\n1 1 4 4 11 1001\n",
        "   level  lo_i  lo_j  hi_i  hi_j\n0      0    -2     0     7     7\n1      1     4     4  "
        "  11  1001\n",
        "# ilo ihi jlo jhi level (inclusive)\n# domain: xlo 0 xhi 63\n# xmin = 0.0, xmax = 1.0\n-2 "
        "7 0 7 0\n4 11 4 1001 1\n",
        "level lo_i lo_j hi_i hi_j\n0\t-2\t0\t7\t7\n1 4 4 11 1001\n",
        "| level | lo_i | lo_j | hi_i | hi_j |\n|---|--:|---|---|---|\n| 0 | -2 | 0 | 7 | 7 |\n| 1 "
        "| 4 | 4 | 11 | 1001 |\n",
        "# made by hand\n# ilo ihi jlo jhi level\n-2.000e+00 7.000e+00 0.000e+00 7.000e+00 "
        "0.000e+00\n4 11 4 1.001e+03 1\n",
        "# columns: ilo ihi jlo jhi level\n-2,7,0,7,0\n4,11,4,1001,1\n",
        "level,lo_i,lo_j,hi_i,hi_j\n0,-2.000,0.000,7.000,7.000\n1,4.000,4.000,11.000,1001.000\n"}) {
    std::vector<std::string> ways = resaved(text);
    ways.push_back(text);
    const TemporaryFolder folder;
    for (const std::string& saved : ways) {
      SCOPED_TRACE(saved);
      LayoutFile file;
      ASSERT_EQ(error_from([&] { file = read_layout(folder.write("table", saved)); }), "no error");
      EXPECT_EQ(boxes_of(file.layout), two_boxes);
      EXPECT_THAT(file.warnings, IsEmpty());
    }
  }
}

TEST(Tables, RandomColumnsOrdersAndNames) {
  const std::vector<std::string> names{"",    "",      "7",    "a b",       "#1",
                                       "1,2", "x;y|z", "t\tu", "say \"2\"", "l\n3,4"};
  for (int seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const char separator = ",;\t|"[seed % 4];
    std::vector<std::array<std::string, 3>> columns{{"level", "0", "1"},
                                                    {"lo_i", "-2", "4"},
                                                    {"lo_j", "0", "4"},
                                                    {"hi_i", "7", "11"},
                                                    {"hi_j", "7", "1001"}};
    const auto name = [&] {
      return names[random.between(0, static_cast<std::int64_t>(names.size()) - 1)];
    };
    for (const char* heading : {"name", "", "rank"})
      if (random.between(0, 1) == 1) columns.push_back({heading, name(), name()});
    random.shuffle(columns);
    const bool quotes_all = random.between(0, 3) == 0;
    std::string text;
    for (int row = 0; row < 3; ++row) {
      for (const auto& column : columns) {
        const std::string& cell = column[row];
        const bool quoted =
            quotes_all || cell.find_first_of({separator, '"', '\n', '#'}) != std::string::npos;
        text += (quoted ? '"' + replaced(cell, "\"", "\"\"") + '"' : cell) + separator;
      }
      text.back() = '\n';
    }
    ASSERT_EQ(error_in(text), "no error") << text;
    ASSERT_EQ(parse(text), two_boxes) << text;
  }
}

TEST(Tables, WhatCannotBeReadForSureIsRefused) {
  for (const auto& [text, message] : std::vector<std::pair<const char*, const char*>>{
           {"lo_i;hi_i\n1.000;2.000\n", "f:2: '1.000' could be 1 or 1000"},
           {"lo_i,hi_i\n0,999\n\"1,000\",\"2,047\"\n", "f:3: '1,000' could be 1 or 1000"},
           {"lo,hi\n#REF!,2\n3,4\n", "f:2: '#REF!' is a spreadsheet's error"},
           {"lo,hi\n1,#N/A\n", "f:2: '#N/A' is a spreadsheet's error"},
           {"lo,hi\n1,2\n3\n", "f:3: this row has 1 columns"},
           {"lo,hi,x\n1,,2\n", "f:2: column 2 of this row is empty"},
           {"note lo hi rank\na 0 7 1\n  8 15 20\n", "f:3: this row has 3 columns"},
           {"level lo hi\n0 0 0 7\n", "f:2: this row has 4 columns"},
           {"name,lo,hi\n\"open,0,7\n\"shut\",8,15\n", "f:2: a quotation mark"},
           {"lo\thi\n1.000\t2.000\n", "could be 1 or 1000"},
           {"i_low,i_high,min,max\n0,63,3,9\n", "column 'i_low' is repeated: 'min' means the same"},
           {"lo,hi,level,ref_ratio\n0,1,1,2\n2,3,1,4\n", "f:3: this ratio differs"},
           {"a,b,c,d\n0,1,2,3\n", "f:1: these columns are not known"},
           {"# x1 x2 y1 y2\n0 7 10 17\n", "f:1: these columns are not known"},
           {"# ilo ihi jlo jhi\n0 0 7 10 17 3\n",
            "f:1: this comment names 4 columns, but the rows have 6"},
           {"lo_i,hi_i,imin\n0,1,2\n", "f:1: column 'imin' is repeated"},
           {"lo_i,hi_i,lo_j\n0,1,2\n", "f:1: the header needs both lo_j and hi_j"},
           {"lo,hi,cost\n0,1,2\n2,3,high\n", "f:3: a cost must be a number"},
           {"0 0 0 7 7\n", "f:1: a table with 5 columns needs a header"},
           {"1\n1\n-50.0 -50.0 0.0 50.0 50.0 90.0\n",
            "f:2: this number is not the count of the rows"},
           {"2\n9 9 5 17 17 9\n", "f:1: this number is not the count of the rows"}})
    EXPECT_THAT(error_in(text), HasSubstr(message));
}

TEST(Tables, WhatIsLeftOutOrAssumedIsSaid) {
  for (const auto& [text, warning] : std::vector<std::pair<const char*, const char*>>{
           {"depth,lo,hi\n1,0,7\n", "f:1: column 'depth' is left out, so all boxes are on level 0"},
           {"ilo,ihi,jlo,jhi,kstart\n0,7,0,7,3\n",
            "column 'kstart' is left out, so the boxes are 2-D"},
           {"lo_i,lo_j,hi_i,hi_j,kLowIdx\n0,0,7,7,1\n", "so the boxes are 2-D"},
           {"i_start,min,max\n0,3,9\n", "may hold the cell indices"},
           {"xlo,xmax\n0.0,10.0\n", "not as a position in space"},
           {"lo,hi\n1.000,2.000\n", "ASSUMED to set off decimals"},
           {"# boxes with lo_i <= hi_i\n0 0 7 7\n", "there is no header"},
           {"lo,hi,weight\n0,7,3\n", "name it 'cost'"},
           {"lo,hi,cost\n0,7,high\n", "holds no numbers"},
           {"name,lo,hi\n#1,0,7\nb,8,15\n", "f:2: a row that starts with # is a comment"},
           {"xlo,xhi,ylo,yhi\n0.0,1.0,0.0,1.0\n", "not as a position in space"},
           {"lo,hi\n0,1.23457E+11\n", "a spreadsheet has rounded"},
           {"# the lo and hi corners\n0 0 7 7\n", "f:2: there is no header"},
           {"# lo hi\n1\n0 0 7 7\n",
            "ASSUMED to be a box on level 0, as the cell indices lo_i lo_j hi_i hi_j"}})
    EXPECT_THAT(parse_layout(text, "f").warnings, ElementsAre(HasSubstr(warning))) << text;
}

TEST(Tables, InspectAndRunSayWhichColumnsTheyUsed) {
  const TemporaryFolder folder;
  const std::string table = folder.write("t.csv", "name,lvl,ilo,ihi\na,0,0,7\n");
  for (const char* command : {"inspect", "run"})
    EXPECT_THAT(
        partita({command, table, "--set=workloads=triad", "--set=strategies=fused",
                 "--set=measure.samples=1"})
            .out,
        HasSubstr("\nread as a box table, from the columns 'lvl', 'ilo', 'ihi', without 'name'\n"));
}

TEST(Tables, AnExportKeepsRatiosAndCosts) {
  const TemporaryFolder folder;
  const std::string yaml = folder.write(
      "case.yaml",
      "layout: {ratio: [[2, 1], 4], boxes: [{lo: [0, 0], hi: [7, 7], cost: 1.125}, "
      "{lo: [0, 0], hi: [3, 3], level: 1, cost: 2}, {lo: [0, 0], hi: [3, 3], level: 2, cost: 3}]}");
  ASSERT_EQ(partita({"inspect", yaml, "--boxes", folder.path("boxes.csv")}).status, 0);
  const Layout layout = read_layout(folder.path("boxes.csv")).layout;
  EXPECT_EQ(layout.ratios(1), (Point{2, 1, 1}));
  EXPECT_EQ(layout.ratios(2), (Point{4, 4, 1}));
  EXPECT_EQ(layout[0].cost, 1.125);
  EXPECT_EQ(partita({"inspect", folder.write("titled", "Box layout:\nlo,hi\n0,7\n")}).status, 0);
}

TEST(Tables, AMappingMayBeOne) {
  const Layout layout = parse_layout("lo,hi\n0,1\n2,3\n4,5\n", "f").layout;
  const auto ranks_in = [&](const char* text) { return parse_mapping(layout, text, "m", 3); };
  for (const char* text :
       {"box,rank\n0,2\n1,0\n2,1\n", "Owner;Box\n0;2\n1;3\n2;1\n", ",0\n0,2\n1,0\n2,1\n",
        "\"\",\"x\"\n\"1\",2\n\"2\",0\n\"3\",1\n", "\"rank\"\n2\n0\n1\n",
        "# gid rank\n0 2\n1 0\n2 1\n", "name\trank\na\t2\n\t0\nc\t1\n",
        "lo,hi,rank\n2,3,0\n4,5,1\n0,1,2\n", "[2, 0, 1]",
        "index,gid,rank_id\n0,1,0\n1,2,1\n2,0,2\n", "grid,rank\nb2,0\nb3,1\nb1,2\n",
        "# rank per box\n2 0 1\n", "rank of each box\n2 0 1\n"})
    EXPECT_THAT(ranks_in(text), ElementsAre(2, 0, 1)) << text;
  EXPECT_THAT(error_from([&] { ranks_in("tile,rank\n1,0\n2,1\n0,2\n"); }),
              HasSubstr("column 'tile' may number the boxes"));
  EXPECT_THAT(error_from([&] { ranks_in("1 = 0\n2 = 1\n0 = 2\n"); }),
              HasSubstr("m:1: expected box 0"));
  EXPECT_THAT(error_from([&] { ranks_in(",#x\n1,2\n"); }), HasSubstr("m:"));
  EXPECT_THAT(error_from([&] { ranks_in("box,rank\n1,0\n0,1\n1,2\n"); }),
              HasSubstr("repeat or leave gaps"));
  EXPECT_THAT(error_from([&] { ranks_in("lo,hi,rank\n0,1,0\n2,3,0\n4,6,0\n"); }),
              HasSubstr("m:4: this box is repeated, or is not"));
}

}  // namespace
}  // namespace partita::test
