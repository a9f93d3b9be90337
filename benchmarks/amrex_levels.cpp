// What AMReX's cell_cons_interp and FluxRegister make of a small periodic mesh of two levels.
//
//   amrex_levels > tests/data/amrex/levels.txt
//
// Lists the boxes, and then these arrays on all of them, each with one ghost cell: a field, the
// same after FillPatch, the fluxes along each axis, and the field after Reflux.
#include <AMReX_FillPatchUtil.H>
#include <AMReX_FluxRegister.H>
#include <AMReX_Interpolater.H>

#include <iostream>
#include <random>
#include <sstream>

namespace {

using namespace amrex;
using Levels = std::array<MultiFab, 2>;

// A flux has one more index, which the ghost cell stands for.
void list(const Levels& levels) {
  for (const MultiFab& level : levels) {
    for (MFIter box(level); box.isValid(); ++box) {
      const auto values = level.const_array(box);
      LoopOnCpu(grow(enclosedCells(box.validbox()), 1),
                [&](int i, int j, int k) { std::cout << values(i, j, k) << ' '; });
      std::cout << '\n';
    }
  }
}

void run() {
  const IntVect ratio(2, 4, 2);
  const Box domain({0, 0, 0}, {5, 3, 3});
  const Geometry coarse(domain, RealBox({0, 0, 0}, {6, 4, 4}), 0, {1, 1, 1});
  const std::array geometry{coarse, refine(coarse, ratio)};
  const std::array boxes{
      BoxArray(domain).maxSize(IntVect(3, 4, 4)),
      BoxArray(BoxList(Vector<Box>{Box({0, 4, 2}, {5, 11, 3}), Box({4, 4, 4}, {7, 7, 7})}))};
  const std::array owners{DistributionMapping(boxes[0]), DistributionMapping(boxes[1])};
  std::cout << boxes[0].size() + boxes[1].size() << '\n';
  for (const int level : {0, 1}) {
    for (const Box& box : boxes[level].boxList()) {
      std::cout << level;
      for (const IntVect& corner : {box.smallEnd(), box.bigEnd()})
        std::cout << ' ' << corner[0] << ' ' << corner[1] << ' ' << corner[2];
      std::cout << '\n';
    }
  }

  std::mt19937 random(1);
  const auto listed_noise = [&](const IntVect& nodal) {
    Levels levels;
    for (const int level : {0, 1}) {
      levels[level].define(convert(boxes[level], nodal), owners[level], 1, 1);
      levels[level].setVal(0);
      for (MFIter box(levels[level]); box.isValid(); ++box)
        LoopOnCpu(box.validbox(), [&](int i, int j, int k) {
          levels[level].array(box)(i, j, k) = static_cast<int>(random() % 40) + 15 * (i + j - k);
        });
      levels[level].OverrideSync(geometry[level].periodicity());
    }
    list(levels);
    return levels;
  };

  Levels u = listed_noise(IntVect(0));
  PhysBCFunctNoOp no_walls;
  const Vector<BCRec> periodic(1, BCRec(0, 0, 0, 0, 0, 0));
  u[0].FillBoundary(coarse.periodicity());
  FillPatchTwoLevels(u[1], 0, {&u[0]}, {0}, {&u[1]}, {0}, 0, 0, 1, geometry[0], geometry[1],
                     no_walls, 0, no_walls, 0, ratio, &cell_cons_interp, periodic, 0);
  list(u);

  // A coarse cell has a volume of 1, and the time step is a half.
  FluxRegister fluxes(boxes[1], owners[1], ratio, 1, 1);
  fluxes.setVal(0);
  for (int axis = 0; axis < 3; ++axis) {
    const Levels f = listed_noise(IntVect::TheDimensionVector(axis));
    fluxes.CrseInit(f[0], axis, 0, 0, 1, -0.5, FluxRegister::ADD);
    fluxes.FineAdd(f[1], axis, 0, 0, 1, 0.5 * ratio[axis] / (ratio[0] * ratio[1] * ratio[2]));
  }
  // Otherwise AMReX would change covered cells too.
  fluxes.ClearInternalBorders(coarse);
  fluxes.Reflux(u[0], 1, 0, 0, 1, coarse);
  list(u);
}

}  // namespace

int main(int argc, char** argv) {
  std::ostringstream banner;
  Initialize(argc, argv, /*build_parm_parse=*/false, MPI_COMM_WORLD, {}, banner);
  std::cout.precision(14);
  run();
  Finalize();
}
