// The triad's and the stencil's answers on one level, from a dense array and docs/workloads.md
// alone. It shares no code with Partita. Each line of input is a box: lo_i lo_j lo_k hi_i hi_j
// hi_k.
//
//   echo -4 -4 0 4 4 0 | dense_sums 2      # the argument is the number of dimensions
#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

namespace {

using Index = std::int64_t;
using Corners = std::array<Index, 6>;

double seed(Index i, Index j, Index k, Index c) {
  auto x = static_cast<std::uint32_t>(73856093 * i + 19349663 * j + 83492791 * k + 2654435761 * c +
                                      12345);
  x ^= x >> 15;
  x *= 2246822519U;
  x ^= x >> 13;
  return 1 + (x >> 8) / 16777216.0;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<Corners> boxes;
  for (Corners box; std::cin >> box[0] >> box[1] >> box[2] >> box[3] >> box[4] >> box[5];)
    boxes.push_back(box);
  if (argc != 2 || boxes.empty()) return 2;
  const int dimensions = std::stoi(argv[1]);

  // The array has a margin of one cell, and holds 0 wherever no box is.
  std::array<Index, 3> lo{};
  std::array<Index, 4> strides{1};
  for (int axis = 0; axis < 3; ++axis) {
    const int margin = axis < dimensions ? 1 : 0;
    Index hi = lo[axis] = boxes[0][axis];
    for (const Corners& box : boxes) {
      lo[axis] = std::min(lo[axis], box[axis] - margin);
      hi = std::max(hi, box[3 + axis] + margin);
    }
    strides[axis + 1] = strides[axis] * (hi - lo[axis] + 1);
  }
  const auto each_cell = [&](const auto& visit) {
    for (const Corners& box : boxes)
      for (Index k = box[2]; k <= box[5]; ++k)
        for (Index j = box[1]; j <= box[4]; ++j)
          for (Index i = box[0]; i <= box[3]; ++i)
            visit(i - lo[0] + (j - lo[1]) * strides[1] + (k - lo[2]) * strides[2], seed(i, j, k, 0),
                  seed(i, j, k, 1));
  };

  std::vector<double> u(strides[3]);
  std::vector<double> next(strides[3]);
  each_cell([&](Index at, double b, double /*c*/) { u[at] = b; });
  for (int step = 0; step < 3; ++step, u.swap(next)) {
    each_cell([&](Index at, double /*b*/, double /*c*/) {
      double around = 0;
      for (int axis = 0; axis < dimensions; ++axis)
        around += u[at - strides[axis]] + u[at + strides[axis]];
      next[at] = u[at] + (around - 2 * dimensions * u[at]) / 8;
    });
  }

  long double triad = 0;
  long double stencil = 0;
  each_cell([&](Index at, double b, double c) {
    triad += (b + 0.4 * c) * b;
    stencil += u[at] * b;
  });
  std::cout.precision(16);
  std::cout << triad << ' ' << stencil << '\n';
}
