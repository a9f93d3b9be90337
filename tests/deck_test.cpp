// The decks of Athena++, AthenaK and the Parthenon codes, and the block lists that they write.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "partitions/random.hpp"
#include "partitions/text/text.hpp"
#include "tests/layout_support.hpp"

namespace partita::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

// A region in one corner of a periodic mesh, so balancing must reach across the edges.
const std::string corner_deck = R"(<mesh>
nx1 = 32
nx2 = 32
nx3 = 1
x1min = 0
x1max = 1
x2min = 0
x2max = 1
ix1_bc = periodic
ix2_bc = periodic
refinement = static
<meshblock>
nx1 = 8
nx2 = 8
<refinement1>
level = 2
x1min = 0.0
x1max = 0.1
x2min = 0.0
x2max = 0.1
)";

std::string as_parthenon(const std::string& deck) {
  return replaced(replaced(deck, "<mesh", "<parthenon/mesh"), "<refinement",
                  "<parthenon/static_refinement");
}

Layout mesh_of(const std::string& deck) { return parse_layout(deck, "f").layout; }

json inspected(const std::string& deck, Names settings = {}) {
  const TemporaryFolder folder;
  for (std::string& setting : settings) setting.insert(0, "--set=");
  settings.insert(settings.begin(), {"inspect", folder.write("deck", deck)});
  const Exit exit = partita(settings);
  return exit.status == 0 ? json::parse(exit.json) : json(exit.errors);
}

TEST(Decks, EachCodesSpellingGivesTheSameMesh) {
  const std::string athenak =
      replaced(replaced(corner_deck, "refinement = ", "<mesh_refinement>\n$&"), "<refinement",
               "<refined_region");
  for (const auto& [deck, name] :
       std::map<std::string, std::string>{{corner_deck, "an Athena++ deck"},
                                          {athenak, "an AthenaK deck"},
                                          {as_parthenon(corner_deck), "a Parthenon deck"}}) {
    const LayoutFile file = parse_layout(deck, "f");
    EXPECT_EQ(file.format, name);
    EXPECT_THAT(boxes_on_each_level(file.layout), ElementsAre(12, 15, 4));
  }
  EXPECT_THAT(boxes_on_each_level(mesh_of(replaced(corner_deck, "periodic", "outflow"))),
              ElementsAre(15, 3, 4));
  EXPECT_THAT(boxes_on_each_level(mesh_of(replaced(corner_deck, "static", "none"))),
              ElementsAre(16));
}

TEST(Decks, AsPeopleKeepThem) {
  for (const std::string& deck :
       {replaced(corner_deck, " = ", "\t=\t"), replaced(corner_deck, "\n", "  # a = 1 & more\n\n"),
        replaced(corner_deck, "= static", "= &  # why\n\n  sta&\n tic"),
        replaced(corner_deck, "= 32", "= +32 cells"),
        "<comment>\nproblem = <mesh>\n<meshblock>\nnx1 = 4\n" + corner_deck,
        "A title\n" + corner_deck + "<mesh>\nnghost = 4\n",
        corner_deck + "<par_end>\n<mesh>\nnx1 = 8\n",
        replaced(corner_deck, "level = 2", "level = 5") + "<refinement1>\nlevel = 2\n"})
    EXPECT_EQ(parse(deck), parse(corner_deck)) << deck;
}

TEST(Decks, RandomMeshesTileTheDomainAndAreBalanced) {
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const int dimensions = 1 + seed % 3;
    const bool periodic = seed % 2 == 0;
    const int finest = static_cast<int>(random.between(1, 3));
    std::string deck =
        fmt::format("<mesh>\nrefinement = static\n<refinement1>\nlevel = {}\n", finest);
    Point inside{};
    for (int axis = 1; axis <= dimensions; ++axis) {
      const std::int64_t cells = 4 * random.between(1, 3);
      const std::int64_t at = random.between(0, cells - 1);
      inside[axis - 1] = at << finest;
      deck += fmt::format(
          "<mesh>\nnx{0} = {1}\nx{0}min = 0\nx{0}max = {1}\nix{0}_bc = {2}\n<meshblock>\nnx{0} = "
          "4\n"
          "<refinement1>\nx{0}min = {3}.1\nx{0}max = {3}.2\n",
          axis, cells, periodic ? "periodic" : "outflow", at);
    }
    const Layout layout = mesh_of(deck);
    const Box domain = layout.domains()[finest];
    const auto on_finest = [&](const Partition& p) {
      return refined(p.box, 1 << (finest - p.level), dimensions);
    };
    std::int64_t cells = 0;
    for (const Partition& one : layout.partitions()) {
      cells += on_finest(one).cells();
      EXPECT_TRUE(one.level == finest || !intersects(on_finest(one), {inside, inside})) << deck;
      for_each_point(grown({}, periodic ? 1 : 0, dimensions), [&](const Point& image) {
        const Box reach =
            grown(shifted(on_finest(one), product(image, domain.extents())), 1, dimensions);
        for (const Partition& other : layout.partitions())
          ASSERT_TRUE(std::abs(one.level - other.level) < 2 || !intersects(reach, on_finest(other)))
              << deck;
      });
    }
    EXPECT_EQ(cells, domain.cells()) << deck;
  }
}

TEST(Decks, ErrorsNameTheLineAndTheCause) {
  for (const auto& [deck, message] : std::vector<std::pair<std::string, const char*>>{
           {replaced(corner_deck, "nx2 = 8", "nx2 = 12"),
            "f:14: meshblock/nx2 is 12, which does not divide the mesh's 32"},
           {replaced(corner_deck, "x1max = 0.1", "x1max = 1.5"),
            "f:18: refinement1/x1max is 1.5, but the mesh ends at 1"},
           {replaced(corner_deck, "x2max = 0.1\n", ""),
            "f:15: <refinement1> needs the key 'x2max'"},
           {replaced(corner_deck, "nx1 = 32", "nx1 = many"),
            "f:2: mesh/nx1 must be a whole number"},
           {replaced(corner_deck, "level = 2", "level = 20"),
            "f:16: more partitions than the limit"},
           {replaced(corner_deck, "= 32", "= 3200000"), "f:2: more partitions than the limit"},
           {"<job>\nproblem_id = a\n", "is an input deck with no <mesh> section"},
           {corner_deck + "<par_end>\n" + '\0', "is an Athena restart or binary output"}})
    EXPECT_THAT(error_in(deck), HasSubstr(message));
}

TEST(Decks, SetMeshesAgain) {
  for (const std::string& deck : {corner_deck, as_parthenon(corner_deck)}) {
    EXPECT_EQ(inspected(deck, {"meshblock/nx1=3.2e1", "meshblock/nx2=32"})["layout"]["partitions"],
              7);
    EXPECT_THAT(inspected(deck, {"meshblock/nx=32"}).dump(),
                HasSubstr("has no effect on this mesh; did you mean"));
  }
  EXPECT_THAT(inspected("0 7\n", {"meshblock/nx1=32"}).dump(),
              HasSubstr("would change a deck, but the layout is a box table"));
}

TEST(Decks, TheStencilTakesTheDecksGhostsAndPeriodicityUnlessTheCaseSaysOtherwise) {
  const std::string deck = as_parthenon(replaced(corner_deck, "ix2_bc = periodic", "nghost = 3"));
  const auto stencil = [&](const Names& settings) {
    return inspected(deck, settings)["case"]["workloads"][1];
  };
  EXPECT_EQ(stencil({})["radius"], 3);
  EXPECT_EQ(stencil({})["periodic"], json::parse("[true, false]"));
  EXPECT_EQ(stencil({"workloads.stencil.radius=1"})["radius"], 1);
  EXPECT_EQ(stencil({"workloads.stencil.periodic=false"})["periodic"], false);
  EXPECT_EQ(stencil({"layout.periodic=true"})["periodic"], json::parse("[true, true]"));
  EXPECT_THAT(inspected(deck, {"layout.ghosts=9"})["notes"].dump(),
              HasSubstr("9 ghost cells, but the stencil's radius is 8"));
  EXPECT_THAT(inspected(replaced(corner_deck, "static", "adaptive"))["notes"].dump(),
              HasSubstr("starting mesh"));
}

TEST(Decks, ABareOneRunsEvenWithAnEmptyLevel0) {
  const TemporaryFolder folder;
  const std::string deck = folder.write("my.athinput", replaced(corner_deck, "= 32", "= 16"));
  EXPECT_EQ(read_layout(deck).layout.levels()[0].boxes, 0);
  const Exit exit = partita(
      {"run", deck, "--set=measure={samples: 1, steps: 1}", "--set=workloads.sieve.to=1e4"});
  EXPECT_THAT(exit.out, HasSubstr("leaves only; 2 ghost cells; periodic along i, j"));
  EXPECT_EQ(answers_of(exit).count("stencil/fused/range/lambda"), 1U);
}

// Stretched cells, poles and a periodic axis, in the code's own order.
TEST(BlockLists, AthenasOwnListIsTheMeshOfItsDeck) {
  const std::string list = fixture("athena/mesh_structure.dat");
  const ReadOptions sizes{
      {}, {{"meshblock/nx1", "4", {}}, {"meshblock/nx2", "4", {}}, {"meshblock/nx3", "4", {}}}};
  EXPECT_EQ(boxes_of(read_layout(list, sizes).layout),
            boxes_of(read_layout(fixture("athena/polar.athinput")).layout));
  EXPECT_THAT(read_layout(list).warnings, ElementsAre(HasSubstr("16 cells a side is ASSUMED")));
  const std::string text = read_text(list, 1);
  EXPECT_THAT(error_in(text.substr(0, text.rfind("#MeshBlock"))),
              HasSubstr("do not add up to a whole mesh"));
}

TEST(BlockLists, Hdf5OutputsAreTheMeshesOfTheirDecks) {
  if (error_from([] { read_layout(fixture("athena/flat.athdf")); }).find("built without HDF5") !=
      std::string::npos)
    GTEST_SKIP() << "built without HDF5";
  const auto sorted_boxes = [](const std::string& name) {
    std::set<std::tuple<int, Point, Point>> boxes;
    for (const auto& [level, box] : boxes_of(read_layout(fixture(name)).layout))
      boxes.emplace(level, box.lo, box.hi);
    return boxes;
  };
  for (const char* name : {"athena/flat.athdf", "athena/flat-ghosts.athdf"})
    EXPECT_EQ(sorted_boxes(name), sorted_boxes("athena/flat.athinput")) << name;
  for (const char* name : {"parthenon/flat.phdf", "parthenon/flat.rhdf"}) {
    EXPECT_EQ(sorted_boxes(name), sorted_boxes("parthenon/flat.in")) << name;
    const MeshOptions mesh = read_layout(fixture(name)).layout.mesh();
    EXPECT_EQ(mesh.ghosts, 2);
    EXPECT_EQ(mesh.periodic, (std::array{true, false, false}));
  }
  EXPECT_THAT(error_from([] { read_layout(fixture("athena/flat-slice.athdf")); }),
              HasSubstr("give an output of the whole mesh"));
  const TemporaryFolder folder;
  const std::string cut =
      folder.write("cut", read_text(fixture("athena/flat.athdf"), 1).substr(0, 3000));
  EXPECT_THAT(error_from([&] { read_layout(cut); }), HasSubstr("is it cut short"));
}

TEST(Decks, PublicOnes) {
  for (const auto& [name, counts] : std::map<std::string, std::vector<std::int64_t>>{
           {"linear_wave_hydro_smr.athinput", {56, 64}},
           {"gr_fm_torus_sane_8_4.athinput", {56, 56, 56, 56, 64}},
           {"bh_beam.athinput", {24, 4}},
           {"pluto61.athinput", {22, 2, 4, 2, 2, 4, 32}},
           {"cluster.in", {56, 56, 56, 64}},
           {"hse.in", {0, 56, 64}},
           {"parthinput.boundary_exchange", {3, 4}},
           {"sane3d_refined.par", {20, 32}},
           {"athinput.binary_gravity", {56, 56, 56, 56, 64}}}) {
    const auto path = real_layout("decks/" + name);
    if (!path) GTEST_SKIP() << "PARTITA_LAYOUTS does not hold " << name;
    EXPECT_EQ(boxes_on_each_level(read_layout(*path).layout), counts) << name;
  }
}

}  // namespace
}  // namespace partita::test
