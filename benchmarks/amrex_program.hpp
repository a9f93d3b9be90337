// What the programs that time AMReX share. scripts/benchmark builds them against an installed one.
#pragma once

#include <AMReX.H>
#include <AMReX_MultiFab.H>

#include <sstream>

#include "benchmarks/box_rows.hpp"

// Calls measure(boxes) with the boxes of the file that the first argument names.
template <class Measure>
int run_with_amrex(int argc, char** argv, const Measure& measure) {
  if (argc < 2) return 2;
  std::ostringstream banner;
  constexpr bool parse_arguments = false;
  using namespace amrex;  // where newer versions keep their stand-in for MPI_COMM_WORLD
  Initialize(argc, argv, parse_arguments, MPI_COMM_WORLD, {}, banner);
  {
    BoxList boxes;
    for (const partita::Box& box : read_box_rows(argv[1]))
      boxes.push_back(
          Box(IntVect(box.lo[0], box.lo[1], box.lo[2]), IntVect(box.hi[0], box.hi[1], box.hi[2])));
    measure(BoxArray(boxes));
  }
  Finalize();
  return 0;
}
