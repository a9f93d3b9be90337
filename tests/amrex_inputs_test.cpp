// Whatever in an AMReX inputs file could change the mesh is understood or refused. The expected
// boxes of plain files are those that AMReX 26.10 makes; WarpX's and ERF's follow their sources.
#include "tests/layout_support.hpp"

namespace partita::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

const std::string cube_of_64 = "amr.n_cell = 64 64 64\namr.max_grid_size = 32\n";

LayoutFile inputs_of(const std::string& text, const std::vector<DeckChange>& changes = {}) {
  return parse_layout(text, "f", {{}, changes});
}

TEST(AmrexInputs, GiveTheBoxesThatTheirCodeMakes) {
  for (const auto& [text, boxes] : std::vector<std::pair<std::string, int>>{
           {cube_of_64 + "#if AMREX_SPACEDIM == 2\namr.max_grid_size = 64\n#endif\n", 8},
           {cube_of_64 +
                "#if (AMREX_SPACEDIM < 2)\n#elif AMREX_SPACEDIM != 2\n#ifndef AMREX_USE_GPU\n"
                "amr.max_grid_size = 16\n#endif\n#else\namr.max_grid_size = 64\n#endif\n",
            64},
           {cube_of_64 + "# if 2D, or if AMR is on, halve it:\n#if 0\nplot = "
                         "1\n#endif\namr.max_grid_size = 16\n",
            64},
           {cube_of_64 + "[amr]\nmax_grid_size = 16\n[other]\nmax_grid_size = 64\n", 64},
           {"[amr]\nn_cell = [64, 64,\n  32]\n[geometry]\nis_periodic = true f 0\n", 4},
           {cube_of_64 + "amr.max_grid_size_x = 8\nUNSET = amr.max_grid_size_x\n", 8},
           {cube_of_64 + "&fortin\namr.max_grid_size = 8\n/\n", 8},
           {cube_of_64 + "title = \"\"\"a\namr.max_grid_size = 8\n\"\"\"\n", 8},
           {"n = 65\namr.n_cell = n/2*2 \"2 ** 6\" 2^5 \\\n\namr.max_grid_size = 16.0\n", 32},
           {"amr.n_cell = 64 64 64\namr.max_grid_size = 16\namr.no_box_split_dir = 2\n", 16},
           {"amr.n_cell = 64 64 64\nerf.fixed_dt = 0.1\n", 1},
           {"amr.n_cell = 384 512\ngeometry.dims = 2\nwarpx.numprocs = 1 2\n", 2},
           {"warpx.cfl = 1\nmy_constants.nx = lx/6.25e-07\nmy_constants.lx = 40.e-6\n"
            "geometry.dims = 2\namr.n_cell = nx 2*nx\namr.max_grid_size = nx/2\n",
            8},
           {"geometry.dims = RZ\nalgo.maxwell_solver = PSATD\namr.n_cell = 256 96\n", 2},
           {"amr.n_cell = 512 512 8\ngeometry.prob_hi = 1 1\n", 16},
           {"amr.n_cell = 512 512 8\ngeometry.coord_sys = 1\n", 16}})
    EXPECT_EQ(inputs_of(text).layout.size(), boxes) << text;

  const auto first_box = [](const std::string& text) {
    return inputs_of(text).layout[0].box.extents();
  };
  const std::string hundred =
      "amr.n_cell = 100 4 64\namr.max_grid_size = 32\namr.no_box_split_dir = 2\n";
  EXPECT_EQ(first_box(hundred + "amr.blocking_factor = 1\n"), (Point{25, 4, 64}));
  EXPECT_EQ(first_box(hundred + "amr.blocking_factor = 2\n"), (Point{28, 4, 64}));
  EXPECT_EQ(first_box("amr.n_cell = 384 511\ngeometry.dims = 2\nwarpx.numprocs = 1 2\n"),
            (Point{384, 256, 1}));
}

TEST(AmrexInputs, WarpxsBoundariesSayWhatIsPeriodic) {
  const std::string square =
      "amr.n_cell = 32 32\ngeometry.dims = 2\ngeometry.is_periodic = 0 1\nwarpx.cfl = 1\n";
  const auto periodic = [&](const std::string& more) {
    return inputs_of(square + more).layout.mesh().periodic;
  };
  EXPECT_EQ(periodic("boundary.field_lo = Periodic pec\nboundary.field_hi = \"periodic\" pml\n"),
            (std::array{true, false, false}));
  EXPECT_EQ(periodic(""), (std::array{false, true, false}));
  EXPECT_THAT(error_in(square + "boundary.field_lo = peridic pec\n"),
              HasSubstr("f:5: boundary.field_lo has 'peridic', which WarpX does not know; did you "
                        "mean 'periodic'?"));
  EXPECT_THAT(error_in(square + "boundary.field_lo = periodic pec\nboundary.field_hi = pec pec\n"),
              HasSubstr("f:6: boundary.field_hi and boundary.field_lo disagree"));
}

TEST(AmrexInputs, WhatIsNotUnderstoodIsRefusedWithTheSetThatGetsPastIt) {
  for (const std::string lines :
       {"amr.max_grid_size = 16 * 2", "amr.max_grid_size = 1.5*16", "amr.max_grid_size = (14+2)/2",
        "amr.max_grid_size = 16cells", "amr.max_grid_size = \"16 16\"",
        "amr.max_grid_size = a\na = b\nb = a", "amr.max_grid_size =", "amr.max_grid_size = 2**2**3",
        "amr.max_grid_size = 16/0"}) {
    const std::string text = cube_of_64 + lines + '\n';
    EXPECT_THAT(error_in(text), testing::AllOf(HasSubstr("f:3: amr.max_grid_size"),
                                               HasSubstr("--set 'amr.max_grid_size=...'")))
        << lines;
    EXPECT_EQ(inputs_of(text, {{"amr.max_grid_size", "64", {}}}).layout.size(), 1);
  }
  EXPECT_THAT(error_in(cube_of_64 + "#ifdef LARGE\namr.max_grid_size = 64\n#endif\n"),
              HasSubstr("f:4: amr.max_grid_size depends on the test on line 3"));
  EXPECT_THAT(error_in(cube_of_64 + "[Geometry]\nis_periodic = 1 1 1\n"),
              HasSubstr("f:4: Geometry.is_periodic would be ignored"));
  EXPECT_THAT(error_in("amr.n_cell = 512 512 8\namr.blocking_factor = 128\n"),
              HasSubstr("a 2-D build needs --set geometry.dims=2"));
}

TEST(AmrexInputs, WhatTheFileCannotSettleIsSaid) {
  const std::string either =
      "#if AMREX_SPACEDIM == 2\namr.n_cell = 256 256\n#else\namr.n_cell = 64 64 64\n#endif\n";
  EXPECT_THAT(inputs_of(either).warnings, Contains(HasSubstr("3 are ASSUMED")));
  EXPECT_EQ(inputs_of(either, {{"geometry.dims", "2", {}}}).layout.cells(), 256 * 256);
  EXPECT_THAT(
      inputs_of(cube_of_64 + "#ifdef AMREX_USE_GPU\namr.max_grid_size = 64\n#endif\n").warnings,
      Contains(
          HasSubstr("a CPU build is ASSUMED; for a GPU's, give --set 'amr.max_grid_size=64'")));

  const TemporaryFolder folder;
  const Exit exit =
      partita({"run", folder.write("inputs", "amr.n_cell = 8 8 8\n"), "--set=workloads=triad",
               "--set=strategies=fused", "--set=measure={samples: 1, steps: 1}"});
  EXPECT_THAT(exit.out, testing::StartsWith("note: "));
}

}  // namespace
}  // namespace partita::test
