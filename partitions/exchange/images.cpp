#include "partitions/exchange/images.hpp"

#include <limits>

namespace partita::detail {
namespace {

// Consecutive indices whose images are consecutive too.
struct ImageRun {
  std::int64_t length;
  std::int64_t image;  // of the first
  bool is_mirrored = false;
};

// The longest such run from `first` on. A domain that is thinner than the ghosts is crossed again.
ImageRun run_from(std::int64_t first, std::int64_t last, int axis, const Box& domain,
                  const HaloRules& rules) {
  ImageRun run{last - first + 1, first};
  if (rules.periodic[axis]) {
    if (first < domain.lo[axis] || first > domain.hi[axis])
      run.image -= floor_div(first - domain.lo[axis], domain.extent(axis)) * domain.extent(axis);
    run.length = std::min(run.length, domain.hi[axis] - run.image + 1);
    return run;
  }
  constexpr std::int64_t far = std::numeric_limits<std::int64_t>::max() / 4;
  const std::int64_t lo = rules.walls[axis][0] == Wall::keep ? -far : domain.lo[axis];
  const std::int64_t hi =
      rules.walls[axis][1] == Wall::keep ? far : rules.indices_of(domain).hi[axis];
  const std::int64_t beyond =
      1 - rules.staggered[axis];  // a face on a wall is its own mirror image
  while (run.image < lo || run.image > hi) {
    const bool is_above = run.image > hi;
    const std::int64_t edge = is_above ? hi : lo;
    if (rules.walls[axis][is_above ? 1 : 0] == Wall::outflow) return {1, edge, run.is_mirrored};
    run.image = 2 * edge - run.image + (is_above ? beyond : -beyond);
    run.is_mirrored = !run.is_mirrored;
  }
  // Of two runs, the one nearer to the domain has the face between them.
  const std::int64_t last_face = first < domain.lo[axis] ? beyond : 1;
  run.length =
      std::min(run.length, last_face + (run.is_mirrored ? run.image - lo : hi - run.image));
  return run;
}

}  // namespace

void find_images(const Box& cells, const Box& domain, const HaloRules& rules,
                 std::vector<Image>& images) {
  images.assign(1, {cells, cells});
  for (int axis = 0; axis < 3; ++axis) {
    if (cells.lo[axis] >= domain.lo[axis] && cells.hi[axis] <= domain.hi[axis]) continue;
    const std::size_t count = images.size();
    for (std::int64_t first = cells.lo[axis]; first <= cells.hi[axis];) {
      const ImageRun run = run_from(first, cells.hi[axis], axis, domain, rules);
      for (std::size_t n = 0; n < count; ++n) {
        Image image = images[n];
        image.cells.lo[axis] = first;
        image.cells.hi[axis] = first + run.length - 1;
        image.inside.lo[axis] = run.is_mirrored ? run.image - run.length + 1 : run.image;
        image.inside.hi[axis] = image.inside.lo[axis] + run.length - 1;
        if (run.is_mirrored) image.mirrored |= 1 << axis;
        images.push_back(image);
      }
      first += run.length;
    }
    images.erase(images.begin(), images.begin() + static_cast<std::ptrdiff_t>(count));
  }
}

}  // namespace partita::detail
