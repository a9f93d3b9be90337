// Whatever in a deck could change the mesh is understood, as its code's source has it, or refused.
#include "tests/layout_support.hpp"

namespace partita::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string plain_parthenon =
    "<parthenon/meshblock>\nnx1 = 16\nnx2 = 16\n<parthenon/mesh>\nnx3 = 1\nnx2 = 64\nnx1 = 64\n";
const std::string plain_athena =
    "<job>\nproblem_id = a\n<meshblock>\nnx1 = 8\nnx2 = 8\n<mesh>\nnx2 = 32\nnx1 = 32\n";
const std::string unit_square = "x1min = 0\nx1max = 1\nx2min = 0\nx2max = 1\n";
const std::string low_corner = "level = 2\nx1min = 0\nx1max = 0.1\nx2min = 0\nx2max = 0.1\n";

LayoutFile deck_of(const std::string& text, const std::vector<DeckChange>& changes = {}) {
  return parse_layout(text, "f", {{}, changes});
}

TEST(DeckDialects, ParthenonWorksOutFormulasAndQuotedWords) {
  const LayoutFile file =
      deck_of(plain_parthenon + "nx1 = 32*4\nnx2 = nx1\nix1_bc = \"periodic\"\nox1_bc = ix1_bc\n");
  EXPECT_EQ(file.layout.size(), 64);
  EXPECT_EQ(file.layout.mesh().periodic, (std::array{true, false, false}));
  EXPECT_THAT(file.warnings, ElementsAre(HasSubstr("a Parthenon that reads formulas")));

  const TemporaryFolder folder;
  folder.write("blocks", "parthenon.meshblock.nx1 = parthenon.mesh.nx1 / n\n");
  EXPECT_EQ(
      read_layout(folder.write("deck", "n = 2**3\n" + plain_parthenon + "include \"blocks\"\n"))
          .layout.size(),
      32);
  EXPECT_THAT(error_in(plain_parthenon + "if (big) {\nnx1 = 128\n}\n"),
              HasSubstr("f:8: a loop, a branch"));
}

TEST(DeckDialects, AValuesLeadingNumberIsNeverTakenForIt) {
  const auto expect_refusal = [](const std::string& deck, const std::string& key,
                                 const std::string& value) {
    const std::string text = deck + "nx1 = " + value + '\n';
    EXPECT_THAT(error_in(text), testing::AllOf(HasSubstr(key + " must be a whole number"),
                                               HasSubstr("--set '" + key + "=...'")))
        << value;
    EXPECT_EQ(deck_of(text, {{key, "16", {}}}).layout.domains()[0].extent(0), 16);
  };
  for (const char* value : {"32*4", "32 * 4", "1e2", "32.5", "\"32\"", "32x"})
    expect_refusal(plain_athena, "mesh/nx1", value);
  for (const char* value : {"64+64", "2^6", "64*n", "129*0.5", "16 > 2 ? 8*1 : 4", "nx1*2"})
    expect_refusal(plain_parthenon, "parthenon/mesh/nx1", value);
  EXPECT_THAT(error_in(plain_athena + "refinement = static\n" + unit_square +
                       "x1max = 2*pi\n<refinement1>\n" + low_corner),
              HasSubstr("f:14: mesh/x1max must be a number, not '2*pi'"));
}

TEST(DeckDialects, EachMisspellingIsNamed) {
  const std::string deck =
      "<mesh>\nnghost = 4\nnx1 = 32\nnx2 = 32\nnx3 = 32\nix1_bc = peridic\nox1_bc = "
      "periodic\n<MeshBlock>\nnx1 = 16\n";
  EXPECT_THAT(error_in(deck),
              testing::AllOf(HasSubstr("f:6: mesh/ix1_bc is 'peridic', which is no boundary"),
                             HasSubstr("f:8: the code would ignore <MeshBlock>"),
                             HasSubstr("--set 'meshblock/nx1=16'")));
  const TemporaryFolder folder;
  const Exit exit = partita({"inspect", folder.write("deck", deck), "--set=mesh/ix1_bc=periodic",
                             "--set=meshblock/nx1=32"});
  EXPECT_THAT(exit.out, HasSubstr("+95%"));

  for (const auto& [text, message] : std::vector<std::pair<std::string, const char*>>{
           {plain_parthenon + "ix1_bc = Periodic\n", "f:8: parthenon/mesh/ix1_bc is 'Periodic'"},
           {plain_parthenon + "ix1_bc = periodic\nox1_bc = outflow\n",
            "f:9: parthenon/mesh/ox1_bc and"},
           {plain_parthenon + "refinement = Static\n",
            "f:8: parthenon/mesh/refinement must be none"},
           {plain_parthenon + "<parthenon/static_refinment1>\nlevel = 1\n",
            "if <parthenon/static_refinement1> is meant"},
           {"<meshblock>\nnx1 = 8\n<parthenon/mesh>\nnx1 = 64\n",
            "f:1: the code would ignore <meshblock>"},
           {plain_athena + "ix1_bc = \"periodic\"\n", "f:9: mesh/ix1_bc is"}})
    EXPECT_THAT(error_in(text), HasSubstr(message));
  EXPECT_EQ(error_in(plain_parthenon + "ix1_bc = gr_outflow\n<refinement>\ntype = pressure\n"),
            "no error");
}

TEST(DeckDialects, PacksPerRankOverridesThePackSize) {
  EXPECT_EQ(
      deck_of(plain_parthenon + "pack_size = 2\npacks_per_rank = 4\n").layout.mesh().pack_size, 4);
  EXPECT_EQ(deck_of(plain_parthenon + "packs_per_rank = 3\n").layout.mesh().pack_size, 6);
}

TEST(DeckDialects, AthenasGhostsWrapUnderShearButItsBalanceDoesNot) {
  const auto with = [](const std::string& kind) {
    return deck_of(plain_athena + unit_square + "refinement = static\nix1_bc = " + kind +
                   "\n<refinement1>\n" + low_corner)
        .layout;
  };
  EXPECT_EQ(with("shear_periodic").mesh().periodic, (std::array{true, false, false}));
  EXPECT_EQ(boxes_of(with("shear_periodic")), boxes_of(with("outflow")));
  EXPECT_NE(boxes_of(with("shear_periodic")), boxes_of(with("periodic")));
  EXPECT_EQ(deck_of(plain_athena + "nghost = 1\n<time>\nxorder = 3\n").layout.mesh().ghosts, 3);
}

TEST(DeckDialects, TodaysAthenakDoesNotReadTheOldNameOfARegion) {
  const LayoutFile file =
      deck_of(replaced(plain_athena, "problem_id", "basename") + unit_square +
              "<mesh_refinement>\nrefinement = static\n<refinement1>\n" + low_corner);
  EXPECT_THAT(boxes_on_each_level(file.layout), ElementsAre(16));
  EXPECT_THAT(file.warnings, Contains(HasSubstr("rename it <refined_region1>")));
}

// Half of the logarithmic radius is one bit beyond a face, so the region takes two more blocks.
TEST(DeckDialects, KharmaPlacesARegionInItsOwnCoordinates) {
  const std::string deck =
      "<parthenon/mesh>\nnx1 = 128\nnx2 = 96\nnx3 = 64\nrefinement = static\npack_size = 8\n"
      "<parthenon/meshblock>\nnx1 = 32\nnx2 = 32\nnx3 = 32\n"
      "<coordinates>\nbase = spherical_ks\ntransform = fmks\nr_out = 100\na = 0.9375\n"
      "<parthenon/static_refinement0>\nlevel = 1\nx1min = 0\nx2min = 0.49\nx2max = 0.51\nx3min = "
      "-1\nx3max = 2\n";
  EXPECT_EQ(deck_of(deck + "x1max = 0.49\n").layout.size(), 52);
  const Layout layout = deck_of(deck + "x1max = 0.5\n").layout;
  EXPECT_EQ(layout.size(), 66);
  EXPECT_EQ(layout.mesh().ghosts, 4);
  EXPECT_EQ(layout.mesh().pack_size, 8);
  EXPECT_EQ(layout.mesh().periodic, (std::array{false, false, true}));
  EXPECT_THAT(error_in(replaced(deck, "fmks", "superexp") + "x1max = 0.5\n"),
              HasSubstr("f:13: coordinates/transform is 'superexp', whose bounds"));
}

// The mesh then runs from -0.43 to 4.61, and not from 0 to 1.
TEST(DeckDialects, PhoebusTorusReplacesTheRadialBounds) {
  const Layout layout =
      deck_of(plain_parthenon + unit_square +
              "refinement = static\n<phoebus>\nproblem = torus\n<geometry>\na = 1\n"
              "<coordinates>\nr_outer = 100\n<parthenon/static_refinement0>\nlevel = 1\n"
              "x1min = 2.2\nx1max = 2.3\nx2min = 0\nx2max = 0.1\n")
          .layout;
  EXPECT_EQ(layout[layout.partitions_on(1)[0]].box.lo, (Point{64, 0, 0}));
}

}  // namespace
}  // namespace partita::test
