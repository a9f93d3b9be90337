// Single-level layouts made from a few numbers. A seed gives the same layout on every platform.
#pragma once

#include "partitions/layout.hpp"
#include "partitions/random.hpp"

namespace partita {

using Sizes = std::vector<std::int64_t>;

// Each returns `count` positive sizes that add up to `cells`, and needs 1 <= count <= cells.
Sizes even_sizes(std::int64_t cells, std::int64_t count);
Sizes geometric_sizes(std::int64_t cells, std::int64_t count);  // rising from one cell
Sizes random_sizes(std::int64_t cells, std::int64_t count, Random& random);

// One-dimensional boxes of these sizes, consecutive from i = 0.
Layout consecutive_parts(const Sizes& sizes, const Origin& origin);

// Boxes of `size` cells from index 0; the last along each axis takes what is left.
Layout even_grid(const Point& domain, int dimensions, const Point& size, const Origin& origin);

// Random bisection into sides from `least` to `most`. Where no cut can meet both, `most` holds.
Layout uneven_grid(const Point& domain, int dimensions, std::int64_t least, std::int64_t most,
                   Random& random, const Origin& origin);

}  // namespace partita
