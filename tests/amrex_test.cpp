// What AMReX reads and writes. The fixtures were made by running it.
#include "partitions/readers/mapping.hpp"
#include "partitions/text/text.hpp"
#include "tests/layout_support.hpp"

namespace partita::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

LayoutFile from_amrex(const std::string& name) { return read_layout(fixture("amrex/" + name)); }

TEST(Amrex, EveryFormOfABoxArrayGivesItsCells) {
  for (const std::string name : {"printed", "written", "nodal", "faces"}) {
    const LayoutFile file = from_amrex(name + ".boxarray");
    EXPECT_EQ(boxes_of(file.layout), (LevelBoxes{{0, {{0, 0, 0}, {7, 7, 7}}},
                                                 {0, {{8, 0, 0}, {15, 7, 7}}},
                                                 {0, {{16, 0, 0}, {23, 7, 7}}}}));
    EXPECT_EQ(file.warnings.size(), name == "nodal" || name == "faces" ? 1U : 0U) << name;
  }
}

TEST(Amrex, BothFormsOfADistributionMapping) {
  for (const std::string name : {"printed", "written"})
    EXPECT_THAT(parse_mapping(from_amrex(name + ".boxarray").layout,
                              read_text(fixture("amrex/" + name + ".mapping"), 1), name, 3),
                ElementsAre(2, 0, 1));
}

TEST(Amrex, ACheckpointAPlotfileAndTheInputsOfOneRunAgree) {
  const Layout plotted = from_amrex("plt00000").layout;
  const Layout saved = from_amrex("chk00000").layout;
  EXPECT_THAT(boxes_on_each_level(plotted), ElementsAre(4, 1, 4));
  EXPECT_EQ(boxes_of(saved), boxes_of(plotted));
  for (const Layout* layout : {&plotted, &saved}) {
    EXPECT_EQ(layout->ratios(1), (Point{2, 1, 1}));
    EXPECT_EQ(layout->ratios(2), (Point{4, 4, 1}));
  }
  const LayoutFile inputs = from_amrex("inputs");
  EXPECT_EQ(boxes_of(inputs.layout), boxes_of(plotted.only_level(0)));
  EXPECT_THAT(inputs.warnings, ElementsAre(HasSubstr("give a plotfile")));
  EXPECT_EQ(inputs.layout.mesh().periodic, (std::array{true, false, false}));
  EXPECT_EQ(saved.mesh().periodic, inputs.layout.mesh().periodic);
}

TEST(Amrex, InputsAreCutAsAmrexCutsThem) {
  EXPECT_EQ(boxes_of(from_amrex("uneven.inputs").layout),
            boxes_of(from_amrex("uneven.boxarray").layout));
}

TEST(Amrex, InputsAsPeopleWriteThem) {
  const TemporaryFolder folder;
  folder.write("shared", "amr.max_grid_size = 16 4  # one for each level\n");
  const std::string inputs = folder.write("inputs",
                                          "amr.n_cell = 8 8\nmy_constants.nx = 64\ntitle = \"a # b "
                                          "= c\"\nFILE = shared\namr.v=1 amr.n_cell=nx\t32\n");
  EXPECT_EQ(read_layout(inputs).layout.size(), 8);
  EXPECT_THAT(partita({"inspect", inputs, "--set", "amr.max_grid_size=32"}).out,
              HasSubstr(": 2 boxes"));
  EXPECT_THAT(partita({"inspect", inputs, "--boxes", folder.path("shared")}).errors,
              HasSubstr("is an input"));
  const LayoutFile bare = parse_layout("n_cell = 64 64 64\nis_periodic = 0 1 0\n", "f");
  EXPECT_EQ(bare.layout.mesh().periodic, (std::array{false, true, false}));
  EXPECT_THAT(bare.warnings,
              ElementsAre(HasSubstr("3 are ASSUMED"), HasSubstr("its GPU builds take 64")));
  EXPECT_THAT(error_in("amr.n_cell = 2*nx 8\n"),
              HasSubstr("f:1: amr.n_cell must be whole numbers"));
  EXPECT_THAT(error_in("amr.blocking_factor = 8\namr.n_cell = 20 16\n"),
              HasSubstr("f:2: amr.n_cell is 20 along x"));
  EXPECT_THAT(error_in("amr.n_cell = 99999 99999 99999\n"),
              HasSubstr("more partitions than the limit"));
}

TEST(Amrex, ACheckpointOfACodesOwnDesign) {
  const TemporaryFolder folder;
  folder.write("chk/Header",
               "Checkpoint file for a code\n1\n0 0 \n0.1 0.05 \n0 0 \n(1 0\n((0,0) (7,7) "
               "(0,0))\n)\n(1 0\n((4,4) (7,7) (0,0))\n)\n");
  for (const char* level : {"chk/Level_0/phi_H", "chk/Level_1/phi_H"}) folder.write(level, "");
  const LayoutFile file = read_layout(folder.path("chk"));
  EXPECT_THAT(boxes_on_each_level(file.layout), ElementsAre(1, 1));
  EXPECT_THAT(file.warnings, ElementsAre(HasSubstr("2 is ASSUMED")));
  folder.write("chk/Level_2/phi_H", "");
  EXPECT_THAT(error_from([&] { read_layout(folder.path("chk")); }),
              HasSubstr("2 of the folder's 3 levels"));
}

TEST(Amrex, PartsOfAFolderSayWhatToGiveInstead) {
  const auto error_of = [](const std::string& name) {
    return error_in(read_text(fixture("amrex/" + name), 1));
  };
  EXPECT_THAT(error_of("plt00000/Header"), HasSubstr("is a plotfile's Header"));
  EXPECT_THAT(error_of("plt00000/Level_0/Cell_H"),
              HasSubstr("give the plotfile or checkpoint folder"));
}

}  // namespace
}  // namespace partita::test
