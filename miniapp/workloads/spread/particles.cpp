#include "miniapp/workloads/spread/particles.hpp"

#include <cmath>

#include "miniapp/backend/host_loops.hpp"
#include "miniapp/fields/seed.hpp"
#include "partitions/box_index.hpp"
#include "partitions/random.hpp"

namespace partita::spread {
namespace {

// Calls visit(particle) for those of `cells`, with positions counted from `corner`.
template <class Visit>
void for_each_particle(const Box& cells, const Point& corner, int dimensions,
                       const Options& options, const Visit& visit) {
  constexpr int cluster = 8;  // one block of this side in as many holds all the particles
  for_each_point(cells, [&](const Point& cell) {
    const auto draw = [&](int component) { return seed(cell[0], cell[1], cell[2], component); };
    int count = options.per_cell;
    if (options.clustered) {
      const Point block = coarsened({cell, cell}, cluster).lo;
      count *= seed(block[0], block[1], block[2], 1) < 1 + 1.0 / cluster ? cluster : 0;
    }
    for (int n = 0; n < count; ++n) {
      Particle particle{{}, draw(5 + 4 * n)};
      for (int axis = 0; axis < dimensions; ++axis) {
        const double offset = draw(2 + 4 * n + axis) - 1;
        particle.position[axis] =
            static_cast<double>(cell[axis] - corner[axis]) + (offset < 1.0 / 32 ? 0 : offset);
      }
      visit(particle);
    }
  });
}

// The same for all the level's particles that are near enough to reach `target`.
template <class Visit>
void for_each_near(const Box& target, int level, const Layout& whole, const BoxIndex& index,
                   const Options& options, const Visit& visit) {
  const Box near = grown(target, options.width / 2, whole.dimensions());
  for (const int source : index.meeting(level, near))
    for_each_particle(intersection(near, whole[source].box), target.lo, whole.dimensions(), options,
                      visit);
}

// The cells whose centres lie in (position - width / 2, position + width / 2].
Box window_of(const Particle& particle, int width, int dimensions) {
  Box window;
  for (int axis = 0; axis < dimensions; ++axis) {
    window.hi[axis] =
        static_cast<std::int64_t>(std::floor(particle.position[axis] + width / 2.0 - 0.5));
    window.lo[axis] = window.hi[axis] - width + 1;
  }
  return window;
}

// A particle's share of each cell of its window.
class Shares {
 public:
  Shares(const Particle& particle, int width, int dimensions)
      : window_(window_of(particle, width, dimensions)), strength_(particle.strength) {
    for (int axis = 0; axis < dimensions; ++axis) {
      double sum = 0;
      for (int n = 0; n < width; ++n) {
        const double z =
            (static_cast<double>(window_.lo[axis] + n) + 0.5 - particle.position[axis]) * 2 / width;
        weights_[axis][n] = (1 - z * z) * (1 - z * z);
        sum += weights_[axis][n];
      }
      strength_ /= sum;
    }
  }

  template <class Visit>
  void for_each_in(const Box& box, const Visit& visit) const {
    const Point& lo = window_.lo;
    for_each_point(intersection(window_, box), [&](const Point& cell) {
      visit(cell, strength_ * weights_[2][cell[2] - lo[2]] * weights_[1][cell[1] - lo[1]] *
                      weights_[0][cell[0] - lo[0]]);
    });
  }

 private:
  Box window_;
  double strength_;
  double weights_[3][widest_window] = {{1}, {1}, {1}};
};

Point negated(const Point& point) { return {-point[0], -point[1], -point[2]}; }

long double kept_strength(const Box& tile, int level, const Layout& whole, const BoxIndex& index,
                          const Options& options) {
  const int dimensions = whole.dimensions();
  const Box near = grown(tile, options.width / 2, dimensions);
  std::vector<Box> gaps{near};
  for (const int other : index.meeting(level, near)) subtract(gaps, whole[other].box);
  for (Box& gap : gaps) gap = shifted(gap, negated(tile.lo));

  long double kept = 0;
  for_each_particle(tile, tile.lo, dimensions, options, [&](const Particle& particle) {
    kept += particle.strength;
    const Shares shares(particle, options.width, dimensions);
    for (const Box& gap : gaps)
      shares.for_each_in(gap, [&](const Point& /*cell*/, double share) { kept -= share; });
  });
  return kept;
}

}  // namespace

ParticleLists make_particles(const Layout& layout, const Options& options) {
  const BoxIndex index(layout.whole());
  std::vector<std::vector<Particle>> lists(layout.size());
  on_all_cores("partita::make particles", layout.size(), [&](int p) {
    const Box cells = box_of_size(layout[p].box.extents());
    for_each_near(layout[p].box, layout[p].level, layout.whole(), index, options,
                  [&](const Particle& particle) {
                    if (intersects(window_of(particle, options.width, layout.dimensions()), cells))
                      lists[p].push_back(particle);
                  });
    if (options.shuffled) Random(p).shuffle(lists[p]);
  });

  ParticleLists result{{}, {0}};
  for (const auto& list : lists)
    result.first.push_back(result.first.back() + static_cast<std::int64_t>(list.size()));
  result.all.reserve(result.first.back());
  for (auto& list : lists) {
    result.all.insert(result.all.end(), list.begin(), list.end());
    list = std::vector<Particle>();
  }
  return result;
}

DirectSum direct_sum(const Layout& layout, const Options& options) {
  struct Tile {
    const Partition* partition;
    Box cells;
    double* values;  // of the partition
    long double kept;
  };
  DirectSum sum{std::vector<double>(layout.cells()), 0};
  std::vector<Tile> tiles;
  double* values = sum.cells.data();
  for (const Partition& partition : layout.partitions()) {
    for (const Box& cells : chop(partition.box, {4096, 32, 32}))
      tiles.push_back({&partition, cells, values, 0});
    values += partition.box.cells();
  }

  const BoxIndex index(layout.whole());
  on_all_cores("partita::direct sum", static_cast<int>(tiles.size()), [&](int n) {
    Tile& tile = tiles[n];
    const int level = tile.partition->level;
    const Box cells = box_of_size(tile.cells.extents());
    const Box stored = shifted(tile.partition->box, negated(tile.cells.lo));
    for_each_near(tile.cells, level, layout.whole(), index, options, [&](const Particle& particle) {
      Shares(particle, options.width, layout.dimensions())
          .for_each_in(cells, [&](const Point& cell, double share) {
            tile.values[offset_in(stored, cell)] += share;
          });
    });
    tile.kept = kept_strength(tile.cells, level, layout.whole(), index, options);
  });
  long double kept = 0;
  for (const Tile& tile : tiles) kept += tile.kept;
  sum.kept = static_cast<double>(kept);
  return sum;
}

}  // namespace partita::spread
