// The mean of each partition's cells. Its variants show what the generated code costs.
#include "miniapp/backend/host_loops.hpp"
#include "miniapp/backend/machine.hpp"
#include "miniapp/backend/ranks.hpp"
#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/fields/cells.hpp"
#include "miniapp/workloads/clear.hpp"
#include "miniapp/workloads/recipes.hpp"

namespace partita {
namespace {

// What one load brings in. Partitions and their segments start on a multiple of two cells.
template <int Width>
struct alignas(Width * sizeof(double)) Load {
  double values[Width];
};

// A segmented reduction: a team sums a segment of one partition, and adds its share to the mean.
// Nothing goes through a shared result buffer, so sibling nodes of a graph cannot race.
struct TeamMean {
  using Tiling = SegmentTiling;
  static constexpr int default_team = on_gpu ? 256 : 1;
  static constexpr int team_segment = on_gpu ? 16384 : 65536;
  static constexpr int lone_segment = on_gpu ? 64 : team_segment;
  static constexpr int scratch_bytes(int /*segment*/) { return 0; }

  const double* values;
  double* mean;
  double per_cell;
  int unroll;
  bool vector_loads;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const Span& span) const {
    const double sum = team.sum(vector_loads ? own_sum<2>(team, span) : own_sum<1>(team, span));
    if (team.rank() == 0) Kokkos::atomic_add(mean, sum * per_cell);
  }

  template <int Width, int Unroll = 8, class Team>
  KOKKOS_FORCEINLINE_FUNCTION double own_sum(const Team& team, const Span& span) const {
    if constexpr (Unroll > 1)
      if (unroll < Unroll) return own_sum<Width, Unroll / 2>(team, span);
    const auto* loads = reinterpret_cast<const Load<Width>*>(values + span.first);
    const auto cells = static_cast<int>(span.last - span.first);
    const int count = cells / Width;
    const int stride = on_gpu ? team.size() : 1;

    // A sum for each load, so that none waits for another.
    double sums[Unroll][Width] = {};
    const auto add = [&](int n, int at) {
      const Load<Width> load = loads[at];
      for (int part = 0; part < Width; ++part) sums[n][part] += load.values[part];
    };
    int at = team.rank();
    PARTITA_KEEP_LOOP
    for (; at + (Unroll - 1) * stride < count; at += Unroll * stride) {
      PARTITA_UNROLL
      for (int n = 0; n < Unroll; ++n) add(n, at + n * stride);
    }
    PARTITA_KEEP_LOOP
    for (; at < count; at += stride) add(0, at);

    double sum = team.rank() == 0 && cells % Width != 0 ? values[span.last - 1] : 0;
    for (const auto& parts : sums)
      for (const double part : parts) sum += part;
    return sum;
  }
};

// One thread for each partition, which copies a tile to a private array and then sums that.
struct StagedMean {
  using Tiling = IndexTiling;
  static constexpr int tile_cells = std::min<int>(150 * 150, most_private_bytes / sizeof(double));

  const double* values;
  double* mean;
  std::int64_t cells;

  KOKKOS_FUNCTION void operator()(std::int64_t /*thread*/) const {
    double tile[tile_cells];
    double sum = 0;
    for (std::int64_t first = 0; first < cells; first += tile_cells) {
      const auto count = static_cast<int>(lesser<std::int64_t>(cells - first, tile_cells));
      for (int n = 0; n < count; ++n) tile[n] = values[first + n];
      for (int n = 0; n < count; ++n) sum += tile[n];
    }
    *mean = sum / static_cast<double>(cells);
  }
};

// A GPU reserves the private array for every thread that it could run.
void require_room_for_tiles() {
  const double reserved =
      sizeof(double) * StagedMean::tile_cells * static_cast<double>(machine().threads);
  static bool reserved_already = false;
  if (on_gpu && !reserved_already && ranks::largest(reserved - free_gpu_bytes()) > 0)
    throw Unsupported("the private tiles of all the GPU's threads need more memory than it has");
  reserved_already = true;
}

std::vector<double> expected_means(const Layout& layout) {
  std::vector<double> means(layout.size());
  on_all_cores("partita::oracle means", layout.size(), [&](int p) {
    long double sum = 0;
    for_each_point(layout[p].box,
                   [&](const Point& cell) { sum += seed(cell[0], cell[1], cell[2], 0); });
    means[p] = static_cast<double>(sum / layout[p].box.cells());
  });
  return means;
}

class Average : public Workload {
 public:
  Average(const Layout& layout, const AverageOptions& options) : layout_(layout) {
    const OtherData means;
    ProgramBuilder step(layout.size());
    if (!options.staged)
      step.add_common("clear", layout.size() + 1, Accesses().writing(means), clear_phase(means_));
    step.add_kernel("average", task_for_each_box(layout), reading(field_).writing(means),
                    options.staged ? staged_means() : team_means(options));
    program_ = std::move(step).finish();
    Cells(*field_.storage).set(field_, Seeds{});

    traits_.items = static_cast<double>(layout.cells());
    traits_.bytes = sizeof(double) * traits_.items;
    traits_.checks = {"every mean against a sum on the host"};
  }

  void poison() override { Kokkos::deep_copy(means_, std::nan("")); }

  Check check() override {
    if (expected_.empty()) expected_ = expected_means(layout_);
    const std::vector<double> means = download(means_);
    long double answer = 0;
    Check result{0.0, "", 0.0};
    for (int p = 0; p < layout_.size(); ++p) {
      const double error = std::abs(means[p] - expected_[p]);
      answer += means[p] * layout_[p].box.volume();
      result.largest_error = std::max(*result.largest_error, error);
      if (!(error <= cell_tolerance))
        result.fault =
            "the mean of partition " + std::to_string(layout_.number_in_whole(p)) + " is wrong";
    }
    result.answer = static_cast<double>(answer);
    return result;
  }

  std::vector<Reference> references() override {
    const std::int64_t size = field_.storage->size;
    return {{"unpartitioned-read", [this, size] { plain_read(field_.values.data(), size); }, false,
             sizeof(double) * static_cast<double>(size)}};
  }

 private:
  std::shared_ptr<Phase> staged_means() const {
    require_room_for_tiles();
    const auto phase = std::make_shared<TunedPhase<StagedMean>>("average");
    for (int p = 0; p < layout_.size(); ++p)
      phase->add_task({1}, {field_.first_of(p), means_.data() + p, layout_[p].box.cells()});
    return phase;
  }

  std::shared_ptr<Phase> team_means(const AverageOptions& options) const {
    const auto phase = std::make_shared<TunedPhase<TeamMean>>("average");
    for (int p = 0; p < layout_.size(); ++p) {
      const Box& box = layout_[p].box;
      phase->add_task({box.cells()}, {field_.first_of(p), means_.data() + p, 1 / box.volume(),
                                      options.unroll, options.vector_loads});
    }
    return phase;
  }

  const Layout& layout_;
  Field<double> field_ = make_field("average values", Storage::compact(layout_));
  Array<double> means_ = allocate<double>("average means", layout_.size() + 1);
  std::vector<double> expected_;
};

}  // namespace

WorkloadRecipe average_recipe(const AverageOptions& options) {
  return {[](const Layout& layout) {
            return Footprint{sizeof(double) * Storage::estimate_compact(layout), 0, 0,
                             100.0 * layout.size()};
          },
          [options](const Layout& layout) { return std::make_unique<Average>(layout, options); }};
}

}  // namespace partita
