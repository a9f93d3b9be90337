#include "partita/chain/shape.hpp"

#include <limits>
#include <map>

#include "partita/launch/tilings.hpp"

namespace partita::detail {
namespace {

using Sides = std::array<int, 3>;

// Some sizes of box, and for how many boxes each stands. A box is drawn in proportion to its work,
// since a few large ones may hold most cells. A tiny one still holds up a whole team.
std::vector<std::pair<Sides, double>> sample_of(const std::vector<IntBox>& boxes, int draws) {
  const auto work_of = [](const IntBox& box) {
    constexpr double cells_of_a_start = 2048;
    return box.cells() > 0 ? box.cells() + cells_of_a_start : 0;
  };
  double step = 0;
  for (const IntBox& box : boxes) step += work_of(box) / draws;
  std::map<Sides, double> counts;
  double until_next = step / 2;
  for (const IntBox& box : boxes)
    for (until_next -= work_of(box); until_next < 0; until_next += step)
      counts[{box.extent[0], box.extent[1], box.extent[2]}] += step / work_of(box);
  const IntBox largest = largest_box(boxes);
  counts.try_emplace({largest.extent[0], largest.extent[1], largest.extent[2]}, 1);
  return {counts.begin(), counts.end()};
}

class ShapeSearch {
 public:
  ShapeSearch(const ChainStructure& chain, const std::vector<IntBox>& boxes,
              const TileShape& wanted, const TileLimits& limits, int draws)
      : chain_(chain),
        boxes_(boxes),
        wanted_(wanted),
        limits_(limits),
        sample_(sample_of(boxes, draws)) {
    for (const ChainStructure::Temporary& temporary : chain.temporaries)
      weights_[temporary.link] += temporary.components * temporary.value_bytes;
    weights_.back() = std::max(8.0, *std::max_element(weights_.begin(), weights_.end()));
    for (const Reach& reach : chain.links)
      for (int axis = 0; axis < 3; ++axis)
        across_[axis] = std::max(across_[axis], reach.across(axis));
  }

  // The cheapest of the shapes that fit.
  std::vector<TileShape> shortlist() const {
    constexpr std::size_t most_shapes = 150;
    std::multimap<double, TileShape> by_cost;
    for (const TileShape& shape : candidates()) {
      if (const std::optional<double> cost = cost_of(shape)) by_cost.emplace(*cost, shape);
      if (by_cost.size() > most_shapes) by_cost.erase(std::prev(by_cost.end()));
    }
    std::vector<TileShape> shapes;
    for (const auto& [cost, shape] : by_cost) shapes.push_back(shape);
    return shapes;
  }

  std::optional<ChosenTiles> best_of(const std::vector<TileShape>& shapes) const {
    std::optional<TileShape> best;
    double least = 0;
    double least_work = std::numeric_limits<double>::max();
    for (const TileShape& shape : shapes) {
      const std::optional<double> cost = cost_of(shape);
      if (cost && (!best || *cost < least)) best = shape, least = *cost;
      if (cost && !is_gpu()) least_work = std::min(least_work, work(shape.tile));
    }
    const bool is_given =
        wanted_.tile != Sides{} || wanted_.slab > 0 || (is_gpu() && wanted_.threads > 0);
    if (!best && is_given)
      throw std::invalid_argument(
          "partita::chain: its temporaries do not fit in the shape that it was given; ask for a "
          "smaller tile or slab");
    if (!best) return std::nullopt;
    const ChosenTiles chosen{*best,
                             is_gpu() ? gpu_cost(*best).value_or(GpuCost{}).left_for_cache : 0};
    if (is_given || chain_.runs_in_place) return chosen;
    // A host may prefer smaller tiles to keep its threads busy, which is no reason to give up.
    constexpr Sides whole_boxes{1 << 30, 1 << 30, 1 << 30};
    const double repeated = (is_gpu() ? work(best->tile) : least_work) / work(whole_boxes);
    return repeated > (is_gpu() ? 1.5 : 1.2) ? std::nullopt : std::optional(chosen);
  }

 private:
  struct GpuCost {
    double time;
    int left_for_cache;
  };

  bool is_gpu() const { return limits_.lanes > 1; }
  std::optional<double> cost_of(const TileShape& shape) const {
    if (!is_gpu()) return host_cost(shape);
    const std::optional<GpuCost> cost = gpu_cost(shape);
    return cost ? std::optional(cost->time) : std::nullopt;
  }
  Keeping keeping() const { return keeping_for(limits_.lanes); }

  // Each is the longest piece that some box is cut into, so that no ring is larger than it need be.
  std::vector<int> sides_along(int axis, const std::vector<int>& usual) const {
    const int most = axis == march_           ? PlaneRing::most_planes - across_[axis]
                     : axis == 0 && !is_gpu() ? host_ring_pitch - across_[0]
                                              : most_tile_side - across_[axis];
    std::vector<int> sides;
    for (int side : wanted_.tile[axis] > 0 ? std::vector{wanted_.tile[axis]} : usual) {
      side = std::min(side, most);
      int longest = 0;
      for (const IntBox& box : boxes_)
        if (side > 0 && box.extent[axis] > longest)
          longest = std::max(longest, static_cast<int>(even_part(box.extent[axis], side)));
      if (longest > 0 && (sides.empty() || sides.back() != longest)) sides.push_back(longest);
    }
    return sides;
  }

  std::vector<TileShape> candidates() const {
    const bool is_flat = march_ == 1;
    const auto given_or = [](int given, std::vector<int> usual) {
      return given > 0 ? std::vector{given} : std::move(usual);
    };
    const std::vector<int> along_i = sides_along(0, !is_gpu() ? std::vector{16, 32, 64}
                                                    : is_flat ? std::vector{32, 64, 128, 256, 512}
                                                              : std::vector{8, 12, 16, 24, 32, 64});
    const std::vector<int> along_j =
        sides_along(1, is_flat                ? std::vector{16, 32, 64, 128, 256}
                       : chain_.runs_in_place ? std::vector{8, 16, 32, 64}
                                              : std::vector{4, 6, 8, 12, 16, 24, 32});
    const std::vector<int> along_k = sides_along(2, {8, 16, 32, 64});
    std::vector<int> usual_slabs{1, 2, 3, 4};
    if (is_flat)
      usual_slabs.insert(usual_slabs.end(), {6, 8, 16});
    else if (chain_.gathers != 0)
      usual_slabs.insert(usual_slabs.end(), {6, 9, 10, 18});
    const std::vector<int> slabs = given_or(wanted_.slab, usual_slabs);
    const std::vector<int> teams =
        is_gpu() ? given_or(wanted_.threads, {64, 96, 128, 192, 256, 320, 384, 448, 512})
                 : std::vector{1};
    std::vector<TileShape> shapes;
    for (const int i : along_i)
      for (const int j : along_j)
        for (const int k : along_k)
          for (const int slab : slabs)
            for (const int threads : teams) shapes.push_back({{i, j, k}, threads, slab});
    return shapes;
  }

  // Calls visit(count, sides, is_row_cut) for the tiles of each size.
  template <class Visit>
  void for_each_kind_of_tile(const Sides& longest, const Visit& visit) const {
    for (const auto& [box, count] : sample_) {
      double tiles = count;
      std::array<double, 3> sides{};
      for (int axis = 0; axis < 3; ++axis) {
        const auto pieces = static_cast<double>(ceil_div(box[axis], longest[axis]));
        tiles *= pieces;
        sides[axis] = box[axis] / pieces;
      }
      visit(tiles, sides, box[0] > longest[0]);
    }
  }

  // A link is taken to cost as much as the bytes that it computes.
  double work(const Sides& longest, double row_overhead = 0) const {
    double sum = 0;
    for_each_kind_of_tile(
        longest, [&](double tiles, const std::array<double, 3>& sides, bool /*is_row_cut*/) {
          for (std::size_t link = 0; link < weights_.size(); ++link) {
            const Reach& reach = chain_.links[link];
            sum += tiles * weights_[link] * (sides[0] + reach.across(0) + row_overhead) *
                   (sides[1] + reach.across(1)) * (sides[2] + reach.across(2));
          }
        });
    return sum;
  }

  double tiles_of(const Sides& longest) const {
    double sum = 0;
    for_each_kind_of_tile(longest, [&](double tiles, const auto&... /*sides*/) { sum += tiles; });
    return sum;
  }

  std::optional<double> host_cost(const TileShape& shape) const {
    const auto bytes =
        static_cast<double>(RingLayout(chain_, schedule_, shape, march_, keeping()).bytes);
    if (bytes > RingLayout::most_bytes) return std::nullopt;
    constexpr double row_overhead = 16;
    const double idle =
        limits_.processors > 1 ? 0.5 * limits_.processors / tiles_of(shape.tile) : 0;
    const double time = work(shape.tile, row_overhead) * (1 + idle);
    if (chain_.runs_in_place) return time;

    // Only the start of each row of a ring is touched.
    const double touched =
        bytes * std::min(1.0, (shape.tile[0] + across_[0] + 8.0) / host_ring_pitch);
    if (wanted_.tile == Sides{} && touched > limits_.bytes) return std::nullopt;
    constexpr double rows_of_a_call = 0.3;
    const double rows = shape.slab * (march_ == 1 ? 1 : shape.tile[1]);
    return time * (1 + rows_of_a_call / rows + 0.08 * touched / limits_.bytes);
  }

  std::optional<GpuCost> gpu_cost(const TileShape& shape) const {
    const std::int64_t bytes = RingLayout(chain_, schedule_, shape, march_, keeping()).bytes;
    if (bytes > limits_.bytes_for_a_tile || shape.threads % limits_.lanes != 0) return std::nullopt;

    // In the time that a warp takes to compute a double. The numbers were fitted on an H100.
    constexpr double link_in_turn = 0.8, column = 1.25, call = 2.1, short_row = 13.5, cut_row = 7.8,
                     gather = 60;
    double time = 0;
    double busy_warps = 0;  // between barriers
    double held_warps = 0;
    const double team = static_cast<double>(shape.threads) / limits_.lanes;
    for_each_kind_of_tile(
        shape.tile, [&](double tiles, const std::array<double, 3>& sides, bool is_row_cut) {
          const double turns = std::ceil((sides[march_] + across_[march_]) / shape.slab);
          double since_barrier = 0;
          const auto meet = [&] {
            held_warps += tiles * std::ceil(since_barrier / team) * team;
            busy_warps += tiles * std::exchange(since_barrier, 0);
          };
          for (std::size_t n = 0; n < schedule_.size(); ++n) {
            const LinkSchedule& link = schedule_[n];
            if (link.follows_barrier) meet();
            if (link.action == LinkSchedule::Action::skip) continue;
            const double length = sides[0] + link.reach.across(0);
            const double rows = march_ == 1 ? shape.slab : sides[1] + link.reach.across(1);
            const double warps = std::ceil(length * rows / limits_.lanes);
            const double planes = sides[march_] + link.reach.across(march_);
            const double calls = march_ == 1 ? planes / shape.slab : planes;
            // A light gather has little else to do while it finds a column's source.
            const double search = (chain_.gathers >> n & 1U) != 0 ? gather / weights_[n] : 0;
            since_barrier += warps;
            time += tiles *
                    (link_in_turn * turns * team +
                     warps * ((column + search) * std::ceil(planes / shape.slab) +
                              calls * (call + short_row / length + weights_[n] / sizeof(double))));
          }
          meet();
          // Two tiles then each write part of a sector.
          if (is_row_cut)
            time += tiles * cut_row * weights_.back() / sizeof(double) * sides[1] * sides[2] /
                    limits_.lanes;
        });
    return best_use_of_memory(shape, bytes, time, team * busy_warps / held_warps);
  }

  // More teams hide more latency, but they take their shared memory from the first-level cache.
  GpuCost best_use_of_memory(const TileShape& shape, std::int64_t bytes, double time,
                             double busy_warps) const {
    constexpr int reserved_bytes = 1024;  // for each team
    constexpr int most_teams = 32;
    constexpr int least_cache = 28 << 10, cache_step = 32 << 10, most_left = 4 * cache_step;
    constexpr double warps_that_hide_latency = 12;
    const double missing = chain_.gathers != 0 ? 0.36 : 0.22;  // the cost of the least cache
    const double tiles = tiles_of(shape.tile);
    GpuCost best{std::numeric_limits<double>::max(), 0};
    for (int left = 0; left <= (limits_.shares_with_cache ? most_left : 0); left += cache_step) {
      const std::int64_t fitting = (limits_.bytes - left) / (bytes + reserved_bytes);
      if (left > 0 && fitting < 1) break;
      const auto teams = static_cast<double>(std::clamp<std::int64_t>(
          std::min<std::int64_t>(fitting, limits_.threads / shape.threads), 1, most_teams));
      const double waiting = (warps_that_hide_latency / busy_warps + 0.67) / teams;
      const double tail = 0.25 * teams * limits_.processors / tiles;
      const double all =
          time * (1 + waiting) * (1 + tail) * (1 + missing * least_cache / (least_cache + left));
      if (all < best.time) best = {all, left};
    }
    return best;
  }

  const ChainStructure& chain_;
  const std::vector<IntBox>& boxes_;
  TileShape wanted_;
  TileLimits limits_;
  std::vector<std::pair<Sides, double>> sample_;
  int march_ = march_axis_of(chain_, boxes_);
  std::vector<LinkSchedule> schedule_ = schedule_of(chain_);
  std::vector<double> weights_ = std::vector<double>(chain_.links.size());
  Sides across_{};
};

}  // namespace

int march_axis_of(const ChainStructure& chain, const std::vector<IntBox>& boxes) {
  const bool is_flat = std::all_of(boxes.begin(), boxes.end(),
                                   [](const IntBox& box) { return box.extent[2] <= 1; }) &&
                       std::all_of(chain.links.begin(), chain.links.end(),
                                   [](const Reach& one) { return one.across(2) == 0; });
  return is_flat ? 1 : 2;
}

std::optional<ChosenTiles> choose_shape(const ChainStructure& chain,
                                        const std::vector<IntBox>& boxes, const TileShape& wanted,
                                        const TileLimits& limits) {
  constexpr int most_slab = 64;
  if (std::min({wanted.tile[0], wanted.tile[1], wanted.tile[2], wanted.slab, wanted.threads}) < 0 ||
      wanted.slab > most_slab || wanted.threads > most_tile_threads ||
      wanted.threads % limits.lanes != 0)
    throw std::invalid_argument(
        "partita::chain: a shape's numbers must not be negative, its slab is at most 64, and its "
        "threads are whole warps up to " +
        std::to_string(most_tile_threads));
  // This runs after every regrid, so only the likely shapes are tried on many boxes.
  const ShapeSearch rough(chain, boxes, wanted, limits, /*draws=*/12);
  return ShapeSearch(chain, boxes, wanted, limits, /*draws=*/128).best_of(rough.shortlist());
}

}  // namespace partita::detail
