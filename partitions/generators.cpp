#include "partitions/generators.hpp"

#include <cmath>
#include <numeric>

namespace partita {
namespace {

// The r with 1 + r + ... + r^(count-1) = cells. It avoids pow, whose last bit varies by library.
double geometric_ratio(double cells, std::int64_t count) {
  double low = 1;
  double high = cells;
  while (true) {
    const double middle = (low + high) / 2;
    if (middle <= low || middle >= high) return high;
    double sum = 0;
    for (std::int64_t part = 0; part < count && sum < cells; ++part) sum = std::fma(sum, middle, 1);
    (sum < cells ? low : high) = middle;
  }
}

// Where to cut a side so that both halves can be cut on into sides from `least` to `most`.
std::int64_t random_cut(std::int64_t side, std::int64_t least, std::int64_t most, Random& random) {
  const auto divisible = [&](std::int64_t length) {
    return ceil_div(length, most) <= length / least;
  };
  for (int attempt = 0; attempt < 16 && side >= 2 * least; ++attempt) {
    const std::int64_t cut = random.between(least, side - least);
    if (divisible(cut) && divisible(side - cut)) return cut;
  }
  const std::int64_t pieces = ceil_div(side, most);
  return side / pieces * (pieces / 2) + std::min(pieces / 2, side % pieces);
}

Layout empty_grid(const Point& domain, int dimensions, const Point& largest, const Origin& origin) {
  require_valid(box_of_size(domain), dimensions, origin);
  double fewest_boxes = 1;
  for (int axis = 0; axis < 3; ++axis)
    fewest_boxes *= static_cast<double>(ceil_div(domain[axis], largest[axis]));
  require_partitions_within_limit(fewest_boxes, origin);
  return Layout(dimensions);
}

}  // namespace

Sizes even_sizes(std::int64_t cells, std::int64_t count) {
  Sizes sizes(count, cells / count);
  std::fill_n(sizes.begin(), cells % count, cells / count + 1);
  return sizes;
}

Sizes geometric_sizes(std::int64_t cells, std::int64_t count) {
  const double ratio = geometric_ratio(static_cast<double>(cells), count);
  Sizes sizes;
  double exact = 0;
  std::int64_t boundary = 0;
  for (std::int64_t after = count - 1; after > 0; --after) {
    exact = std::fma(exact, ratio, 1);
    const auto next = std::clamp(static_cast<std::int64_t>(exact), boundary + 1, cells - after);
    sizes.push_back(next - boundary);
    boundary = next;
  }
  sizes.push_back(cells - boundary);
  return sizes;
}

Sizes random_sizes(std::int64_t cells, std::int64_t count, Random& random) {
  const std::int64_t spare = cells - count;  // every part has one cell to start with
  Sizes sizes(count, spare);
  std::generate(sizes.begin(), sizes.end() - 1, [&] { return random.between(0, spare); });
  std::sort(sizes.begin(), sizes.end());
  std::adjacent_difference(sizes.begin(), sizes.end(), sizes.begin());
  for (auto& size : sizes) size += 1;
  return sizes;
}

Layout consecutive_parts(const Sizes& sizes, const Origin& origin) {
  Layout layout(1);
  for (const std::int64_t size : sizes)
    layout.add({{layout.cells(), 0, 0}, {layout.cells() + size - 1, 0, 0}}, 0, origin);
  return layout;
}

Layout even_grid(const Point& domain, int dimensions, const Point& size, const Origin& origin) {
  Layout layout = empty_grid(domain, dimensions, size, origin);
  Point counts;
  for (int axis = 0; axis < 3; ++axis) counts[axis] = ceil_div(domain[axis], size[axis]);
  for_each_point(box_of_size(counts), [&](const Point& position) {
    const Point corner{position[0] * size[0], position[1] * size[1], position[2] * size[2]};
    layout.add(intersection(shifted(box_of_size(size), corner), box_of_size(domain)), 0, origin);
  });
  return layout;
}

Layout uneven_grid(const Point& domain, int dimensions, std::int64_t least, std::int64_t most,
                   Random& random, const Origin& origin) {
  Layout layout = empty_grid(domain, dimensions, {most, most, most}, origin);
  std::vector<Box> uncut{box_of_size(domain)};
  while (!uncut.empty()) {
    const Box box = uncut.back();
    uncut.pop_back();
    const int axis = detail::longest_axis(box);
    if (box.extent(axis) <= most) {
      layout.add(box, 0, origin);
      continue;
    }
    const auto [low, high] =
        detail::cut_in_two(box, axis, random_cut(box.extent(axis), least, most, random));
    uncut.insert(uncut.end(), {high, low});
  }
  return layout;
}

}  // namespace partita
