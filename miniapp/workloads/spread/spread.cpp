// Deposits particles on the boxes' cells, as a non-uniform FFT or a particle-in-cell code does.
#include "miniapp/backend/ranks.hpp"
#include "miniapp/fields/cells.hpp"
#include "miniapp/workloads/clear.hpp"
#include "miniapp/workloads/recipes.hpp"
#include "miniapp/workloads/spread/bodies.hpp"

namespace partita {
namespace spread {

using Indices = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;

// A counting sort of all boxes' particles at once.
struct Binning {
  Array<Particle> particles;
  Array<int> box_of;           // each particle
  Array<Bins> bins;            // of each box
  Array<std::int64_t> starts;  // of each part of each bin
  Array<int> counts;
  Array<Particle> sorted;

  void operator()() const {
    const Binning all = *this;
    const Space& space = main_instance().space;
    const Indices each_part(space, 0, static_cast<std::int64_t>(starts.size()));
    const Indices each_particle(space, 0, static_cast<std::int64_t>(particles.size()));
    Kokkos::parallel_for(
        "partita::count bins", each_particle,
        KOKKOS_LAMBDA(std::int64_t n) { Kokkos::atomic_add(&all.counts(all.part_of(n)), 1); });
    Kokkos::parallel_scan(
        "partita::place bins", each_part,
        KOKKOS_LAMBDA(std::int64_t part, std::int64_t & before, bool is_final) {
          if (is_final) all.starts(part) = before;
          before += all.counts(part);
        });
    // Counting down leaves the counts at 0 for the next time.
    Kokkos::parallel_for(
        "partita::fill bins", each_particle, KOKKOS_LAMBDA(std::int64_t n) {
          const std::int64_t part = all.part_of(n);
          all.sorted(all.starts(part) + Kokkos::atomic_fetch_add(&all.counts(part), -1) - 1) =
              all.particles(n);
        });
  }

  KOKKOS_FUNCTION std::int64_t part_of(std::int64_t particle) const {
    return bins(box_of(particle)).holding(particles(particle)) * Bins::parts +
           particle % Bins::parts;
  }
};

class Spread : public Workload {
 public:
  Spread(const Layout& layout, const Options& options) : options_(options), layout_(layout) {
    const ParticleLists lists = make_particles(layout, options);
    particles_ = upload("particles", lists.all);
    ProgramBuilder step(layout.size());
    step.add_common("clear", layout.size() + 1, Accesses().writing(field_),
                    clear_phase(field_.values));
    step.add_kernel("deposit", task_for_each_box(layout), Accesses().writing(field_),
                    options.tiled ? tile_phase(lists.first) : particle_phase(lists.first));
    program_ = std::move(step).finish();

    traits_.items = static_cast<double>(lists.all.size());
    traits_.unit = "particles";
    traits_.checks = {"every cell against a direct sum on the host"};
    if (!layout.stands_alone())
      traits_.checks.emplace_back("the total against the particles' strengths");
    traits_.notes = {"a particle whose window reaches several boxes is held, and counted, by each"};
    if (options.tiled)
      traits_.notes.emplace_back("a step leaves out the binning, which has a row of its own");
  }

  void poison() override { cells_.set(field_, Poison{}); }

  Check check() override {
    if (!expected_) {
      const DirectSum sum = direct_sum(layout_, options_);
      expected_.emplace(sum.cells, 1);
      kept_ = ranks::sum(sum.kept);
    }
    Check result = cells_.check(field_, *expected_);
    const double total = ranks::sum(cells_.sum(field_));
    if (result.fault.empty() && !layout_.stands_alone() &&
        !(std::abs(total - kept_) <= cell_tolerance * (1 + kept_)))
      result.fault = "the cells do not add up to the particles' strengths";
    return result;
  }

  std::vector<Reference> references() override {
    if (!options_.tiled) return {};
    return {{"binning", binning_, false, 0, 3}};
  }

 private:
  Target target(int partition) const {
    Target box{field_.first_of(partition), {}, {}};
    for (int axis = 0; axis < 3; ++axis) {
      box.sides[axis] = static_cast<int>(layout_[partition].box.extent(axis));
      box.widths[axis] = axis < layout_.dimensions() ? options_.width : 1;
    }
    return box;
  }

  std::shared_ptr<Phase> particle_phase(const std::vector<std::int64_t>& first) {
    const auto phase = std::make_shared<TunedPhase<ParticleDeposit>>("spread deposit");
    for (int p = 0; p < layout_.size(); ++p) {
      // A launch cannot be empty, so a box with no particles gets one with an empty window.
      const bool none = first[p] == first[p + 1];
      phase->add_task({none ? 1 : first[p + 1] - first[p]},
                      {target(p), none ? far_away_.data() : particles_.data() + first[p]});
    }
    return phase;
  }

  std::shared_ptr<Phase> tile_phase(const std::vector<std::int64_t>& first) {
    std::vector<Bins> bins;
    std::vector<int> box_of;
    std::int64_t count = 0;
    for (int p = 0; p < layout_.size(); ++p) {
      bins.push_back(Bins::of(target(p), layout_.dimensions(), count));
      count += bins.back().size();
      box_of.resize(first[p + 1], p);
    }
    binning_ = {particles_,
                upload("particles' boxes", box_of),
                upload("bins", bins),
                allocate<std::int64_t>("bin starts", count * Bins::parts + 1),
                Array<int>("partita::bin counts", count * Bins::parts + 1),
                allocate<Particle>("binned particles", first.back())};
    fence_all();
    binning_();

    const auto phase = std::make_shared<TunedPhase<TileDeposit>>("spread deposit");
    for (int p = 0; p < layout_.size(); ++p) {
      phase->add_task({bins[p].size()},
                      {target(p), bins[p], binning_.sorted.data(), binning_.starts.data()});
    }
    return phase;
  }

  Options options_;
  const Layout& layout_;
  Field<double> field_ = make_field("spread cells", Storage::compact(layout_));
  Cells cells_{*field_.storage};
  Array<Particle> particles_;
  Array<Particle> far_away_ =
      upload("no particle", std::vector<Particle>{{{-widest_window, 0, 0}, 0}});
  Binning binning_;
  std::optional<ExpectedValues> expected_;
  double kept_ = 0;
};

Footprint footprint(const Layout& layout, const Options& options) {
  double particles = 0;
  for (const Partition& partition : layout.partitions())
    particles +=
        grown(partition.box, options.width / 2, layout.dimensions()).volume() * options.per_cell;
  const double field = sizeof(double) * Storage::estimate_compact(layout);
  const double list = sizeof(Particle) * particles;
  return {field + list * (options.tiled ? 2.125 : 1), field, field + 2 * list,
          (200.0 + 12 * Bins::parts) * layout.size() + list / 64};
}

}  // namespace spread

WorkloadRecipe spread_recipe(const spread::Options& options) {
  return {[options](const Layout& layout) { return spread::footprint(layout, options); },
          [options](const Layout& layout) {
            // Positions keep their 24 bits of fraction exactly.
            for (const Partition& partition : layout.whole().partitions())
              for (const std::int64_t side : partition.box.extents())
                if (side > 1 << 28) throw Unsupported("a box has a side of more than 2^28 cells");
            return std::make_unique<spread::Spread>(layout, options);
          }};
}

}  // namespace partita
