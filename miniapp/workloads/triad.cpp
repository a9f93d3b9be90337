// a = b + 0.4 c on every cell.
#include "miniapp/backend/blas_triad.hpp"
#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/fields/cells.hpp"
#include "miniapp/program/tasks_phase.hpp"
#include "miniapp/tuned/phase.hpp"
#include "miniapp/workloads/pointwise.hpp"
#include "miniapp/workloads/recipes.hpp"

namespace partita {
namespace {

constexpr double triad_scale = 0.4;
constexpr double triad_cell_bytes = 3 * sizeof(double);

// An ordinary View for each box, on the memory that the tuned kernel uses.
auto pack_field(const Field<double>& field) {
  std::vector<Kokkos::View<double***, Kokkos::LayoutLeft, Kokkos::MemoryUnmanaged>> views;
  views.reserve(field.storage->blocks.size());
  for (const auto& [box, start, component_stride] : field.storage->blocks)
    views.emplace_back(field.values.data() + start, box.extent(0), box.extent(1), box.extent(2));
  return pack(main_instance().space, views);
}

// Why the library cannot index these boxes, on some rank; empty if it can.
std::string obstacle_to_views(const Layout& layout) {
  for (const Partition& partition : layout.whole().partitions())
    if (partition.box.volume() >= std::numeric_limits<int>::max())
      return "a box has more cells than an int can count; layout.max_box chops it";
  return "";
}

std::shared_ptr<Phase> lambda_triad(const Field<double>& a_field, const Field<double>& b_field,
                                    const Field<double>& c_field) {
  std::vector<Box> boxes;
  for (const StoredBlock& block : a_field.storage->blocks)
    boxes.push_back(box_of_size(block.cells.extents()));
  const auto a = pack_field(a_field), b = pack_field(b_field), c = pack_field(c_field);
  return lambda_phase("triad", boxes, independent(KOKKOS_LAMBDA(int box, int i, int j, int k) {
                        a[box](i, j, k) = b[box](i, j, k) + triad_scale * c[box](i, j, k);
                      }));
}

// A box has no ghost cells here, so its cells are one flat array.
struct TriadBody {
  using Tiling = LineTiling<4>;

  double* a;
  const double* b;
  const double* c;

  template <class Line>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Line& cells) const {
    cells.assign([&](std::int64_t i) -> double& { return a[i]; },
                 [&](std::int64_t i) { return b[i] + triad_scale * c[i]; });
  }
};

struct ExpectedTriad {
  KOKKOS_FUNCTION double operator()(const SeededCell& cell, int /*component*/) const {
    return seed(cell.i, cell.j, cell.k, 0) + triad_scale * seed(cell.i, cell.j, cell.k, 1);
  }
};

class Triad : public Workload {
 public:
  Triad(const Layout& layout, const TriadOptions& options)
      : layout_(layout), study_(options.study) {
    program_ = step_of(KernelKind::tuned, tuned_triad(options.indexing));
    lambda_obstacle_ = obstacle_to_views(layout);
    if (lambda_obstacle_.empty())
      lambda_program_ = step_of(KernelKind::lambda, lambda_triad(a_, b_, c_));

    traits_.items = static_cast<double>(layout.cells());
    traits_.bytes = triad_cell_bytes * traits_.items;
    traits_.checks = {"every cell against its formula"};
    cells_.set(b_, Seeds{0});
    cells_.set(c_, Seeds{1});
  }

  void poison() override { cells_.set(a_, Poison{}); }

  Check check() override { return cells_.check(a_, ExpectedTriad{}); }

  std::vector<Reference> references() override {
    const Array<double> a = a_.values, b = b_.values, c = c_.values;
    const std::int64_t size = a_.storage->size;
    const double all_bytes = triad_cell_bytes * static_cast<double>(size);
    std::vector<Reference> found{
        {"unpartitioned", [=] { plain_triad(a.data(), b.data(), triad_scale, c.data(), size); },
         true, all_bytes}};
    if (auto step = blas_triad(a, b, triad_scale, c))
      found.push_back({"kokkos-kernels", std::move(step), true, all_bytes});

    const std::vector<TriadPart> parts = this->parts();
    const auto one_by_one = [parts] {
      for (const TriadPart& part : parts)
        plain_triad(part.a, part.b, triad_scale, part.c, part.cells);
    };
    found.push_back({"native-separate", one_by_one, true, 0, layout_.size()});
    found.push_back({"native-fused", plain_fused_triad(parts, triad_scale)});
    for (const FusionVariant& variant : study_)
      found.push_back({variant.name(), fused_triad(variant, parts, triad_scale)});
    return found;
  }

 private:
  Program step_of(KernelKind kernel, std::shared_ptr<Phase> phase) const {
    ProgramBuilder step(layout_.size(), kernel);
    step.add_kernel("triad", task_for_each_box(layout_), reading(b_, c_).writing(a_),
                    std::move(phase));
    return std::move(step).finish();
  }

  std::shared_ptr<Phase> tuned_triad(TriadOptions::Indexing indexing) const {
    if (indexing != TriadOptions::Indexing::flat)
      return pointwise_triad(layout_, parts(), triad_scale,
                             indexing == TriadOptions::Indexing::rows);
    const auto phase = std::make_shared<TunedPhase<TriadBody>>("triad");
    for (const TriadPart& part : parts()) phase->add_task({part.cells}, {part.a, part.b, part.c});
    return phase;
  }

  std::vector<TriadPart> parts() const {
    std::vector<TriadPart> parts;
    parts.reserve(layout_.size());
    for (int p = 0; p < layout_.size(); ++p)
      parts.push_back({a_.first_of(p), b_.first_of(p), c_.first_of(p), layout_[p].box.cells()});
    return parts;
  }

  const Layout& layout_;
  std::vector<FusionVariant> study_;
  Field<double> a_ = make_field("triad a", Storage::compact(layout_));
  Field<double> b_ = make_field("triad b", *a_.storage);
  Field<double> c_ = make_field("triad c", *a_.storage);
  Cells cells_{*a_.storage};
};

}  // namespace

WorkloadRecipe triad_recipe(const TriadOptions& options) {
  return {[](const Layout& layout) {
            const double field = sizeof(double) * Storage::estimate_compact(layout);
            return Footprint{3 * field, 0, 0, 64.0 * layout.size() + (on_gpu ? field / 128 : 0)};
          },
          [options](const Layout& layout) { return std::make_unique<Triad>(layout, options); }};
}

}  // namespace partita
