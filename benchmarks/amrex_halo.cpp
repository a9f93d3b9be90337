// The exchange of halo.cpp by AMReX's FillBoundary.
//
//   amrex_halo BOXES [list]
//
// Prints a digest of all cells, and then the median seconds of a fill. With `list`, it prints each
// box and its first component instead, which is how tests/data/amrex/fill_boundary.txt is made.
#include <iostream>

#include "benchmarks/amrex_program.hpp"
#include "benchmarks/halo_problem.hpp"
#include "benchmarks/median_seconds.hpp"

namespace {

using namespace halo_problem;

void list(const amrex::MultiFab& u) {
  for (amrex::MFIter box(u); box.isValid(); ++box) {
    const amrex::Box own = box.validbox();
    for (const amrex::IntVect& corner : {own.smallEnd(), own.bigEnd()})
      std::cout << corner[0] << ' ' << corner[1] << ' ' << corner[2] << ' ';
    const auto values = u.const_array(box);
    amrex::LoopOnCpu(box.fabbox(), [&](int i, int j, int k) {
      std::cout << ' ' << static_cast<std::int64_t>(values(i, j, k));
    });
    std::cout << '\n';
  }
}

void measure(const amrex::BoxArray& boxes, bool lists) {
  amrex::MultiFab u(boxes, amrex::DistributionMapping(boxes), components, ghosts);
  u.setVal(0);
  for (amrex::MFIter box(u); box.isValid(); ++box) {
    const auto values = u.array(box);
    amrex::LoopOnCpu(box.validbox(), components, [&](int i, int j, int k, int c) {
      values(i, j, k, c) = start_value(i, j, k, c);
    });
  }
  const amrex::Periodicity periods(boxes.minimalBox().length());
  u.FillBoundary(periods);
  if (lists) return list(u);

  Digest digest;
  for (amrex::MFIter box(u); box.isValid(); ++box)
    for (amrex::Long n = 0; n < u[box].size(); ++n) digest.add(u[box].dataPtr()[n]);
  std::cout << digest.value() << ' ' << median_seconds([&] { u.FillBoundary(periods); }) << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return run_with_amrex(argc, argv,
                        [&](const amrex::BoxArray& boxes) { measure(boxes, argc > 2); });
}
