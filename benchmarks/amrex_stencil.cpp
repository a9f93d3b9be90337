// Partita's stencil step as an AMReX code writes it: FillBoundary, then a tiled loop over the
// boxes.
//
//   amrex_stencil BOXES
//
// Prints the answer after three steps, then the median seconds of a step.
#include <iomanip>
#include <iostream>

#include "benchmarks/amrex_program.hpp"
#include "benchmarks/median_seconds.hpp"
#include "miniapp/fields/seed.hpp"

namespace {

void step(amrex::MultiFab& from, amrex::MultiFab& to) {
  constexpr bool faces_only = true;
  from.FillBoundary(faces_only);
#pragma omp parallel
  for (amrex::MFIter tile(to, true); tile.isValid(); ++tile) {
    const auto u = from.const_array(tile);
    const auto next = to.array(tile);
    amrex::ParallelFor(tile.tilebox(), [=](int i, int j, int k) {
      const double sum = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                         u(i, j, k - 1) + u(i, j, k + 1);
      next(i, j, k) = 0.25 * u(i, j, k) + 0.125 * sum;
    });
  }
  std::swap(from, to);
}

void measure(const amrex::BoxArray& boxes) {
  const amrex::DistributionMapping owners(boxes);
  amrex::MultiFab seeds(boxes, owners, 1, 0);
  amrex::MultiFab current(boxes, owners, 1, 1);
  amrex::MultiFab next(boxes, owners, 1, 1);
  current.setVal(0);
  next.setVal(0);
  for (amrex::MFIter box(seeds); box.isValid(); ++box) {
    const auto values = seeds.array(box);
    amrex::LoopOnCpu(box.validbox(),
                     [&](int i, int j, int k) { values(i, j, k) = partita::seed(i, j, k, 0); });
  }
  amrex::MultiFab::Copy(current, seeds, 0, 0, 1, 0);
  for (int n = 0; n < 3; ++n) step(current, next);
  std::cout << std::setprecision(17) << amrex::MultiFab::Dot(current, 0, seeds, 0, 1, 0) << '\n';

  std::cout << median_seconds([&] { step(current, next); }) << '\n';
}

}  // namespace

int main(int argc, char** argv) { return run_with_amrex(argc, argv, measure); }
