// What AMReX's FillBoundary makes of fields on faces, edges and nodes.
//
//   amrex_faces > tests/data/amrex/faces.txt
//
// Lists the boxes, and then for each of the seven staggerings a field before and after the fill.
// The mesh has a hole, and is periodic along i and k.
#include <AMReX.H>
#include <AMReX_MultiFab.H>

#include <iostream>
#include <sstream>

namespace {

using namespace amrex;

void list(const MultiFab& field) {
  for (MFIter box(field); box.isValid(); ++box) {
    const auto values = field.const_array(box);
    LoopOnCpu(box.fabbox(), [&](int i, int j, int k) { std::cout << values(i, j, k) << ' '; });
    std::cout << '\n';
  }
}

// Boxes agree on the faces that they share, since AMReX takes a ghost from any of them.
void fill(const BoxArray& cells, const IntVect& staggered) {
  MultiFab field(convert(cells, staggered), DistributionMapping(cells), 1, IntVect(2, 1, 1));
  field.setVal(0);
  for (MFIter box(field); box.isValid(); ++box) {
    const auto values = field.array(box);
    LoopOnCpu(box.validbox(),
              [&](int i, int j, int k) { values(i, j, k) = 1 + i % 5 + 5 * (j + 5 * (k % 2)); });
  }
  list(field);
  field.FillBoundary(Periodicity(IntVect(5, 0, 2)));
  list(field);
}

}  // namespace

int main(int argc, char** argv) {
  std::ostringstream banner;
  Initialize(argc, argv, /*build_parm_parse=*/false, MPI_COMM_WORLD, {}, banner);
  {
    const std::vector<Box> boxes{Box({0, 0, 0}, {1, 2, 1}), Box({2, 0, 0}, {2, 1, 1}),
                                 Box({3, 0, 0}, {4, 1, 0}), Box({2, 2, 1}, {4, 3, 1})};
    std::cout << boxes.size() << '\n';
    for (const Box& box : boxes) {
      for (const IntVect& corner : {box.smallEnd(), box.bigEnd()})
        std::cout << corner[0] << ' ' << corner[1] << ' ' << corner[2] << ' ';
      std::cout << '\n';
    }
    const BoxArray cells(boxes.data(), static_cast<int>(boxes.size()));
    for (int axes = 1; axes < 8; ++axes) fill(cells, IntVect(axes & 1, axes >> 1 & 1, axes >> 2));
  }
  Finalize();
}
