// a = b + 0.4 c on every cell.
#include "miniapp/backend/blas_triad.hpp"
#include "miniapp/backend/yardsticks.hpp"
#include "miniapp/fields/cells.hpp"
#include "miniapp/program/lambda_phase.hpp"
#include "miniapp/tuned/phase.hpp"
#include "miniapp/workloads/pointwise.hpp"
#include "miniapp/workloads/recipes.hpp"

namespace partita {
namespace {

constexpr double triad_scale = 0.4;
constexpr double triad_cell_bytes = 3 * sizeof(double);

// An ordinary View for each box, on the memory that the tuned kernel uses.
auto pack_field(double* field, const Storage& storage) {
  std::vector<Kokkos::View<double***, Kokkos::LayoutLeft, Kokkos::MemoryUnmanaged>> views;
  views.reserve(storage.layout().size());
  for (const auto& [box, start, component_stride] : storage.blocks())
    views.emplace_back(field + start, box.extent(0), box.extent(1), box.extent(2));
  return pack(main_instance().space, views);
}

// Why the library cannot index these boxes, on some rank; empty if it can.
std::string obstacle_to_views(const Layout& layout) {
  for (const Partition& partition : layout.whole().partitions())
    if (partition.box.volume() >= std::numeric_limits<int>::max())
      return "a box has more cells than an int can count; layout.max_box chops it";
  return "";
}

void add_lambda_triad(Program& program, const Storage& storage, double* a_field, double* b_field,
                      double* c_field) {
  std::vector<Box> boxes;
  for (const Partition& partition : storage.layout().partitions())
    boxes.push_back(box_of_size(partition.box.extents()));
  const auto a = pack_field(a_field, storage);
  const auto b = pack_field(b_field, storage);
  const auto c = pack_field(c_field, storage);
  add_lambda_phase(program, "triad", boxes)
      .add_kernel(independent(KOKKOS_LAMBDA(int box, int i, int j, int k) {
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
      : storage_(layout), study_(options.study) {
    if (options.indexing == TriadOptions::Indexing::flat) {
      auto& phase = add_tuned_phase<TriadBody>(program_, "triad");
      for (const TriadPart& part : parts()) {
        phase.add_piece({part.cells}, {part.a, part.b, part.c});
        phase.end_task();
      }
    } else {
      add_pointwise_triad(program_, layout, parts(), triad_scale,
                          options.indexing == TriadOptions::Indexing::rows);
    }
    set_independent_tasks(program_, layout, "triad");
    lambda_obstacle_ = obstacle_to_views(layout);
    if (lambda_obstacle_.empty())
      add_lambda_triad(begin_lambda_program(), storage_, a_.data(), b_.data(), c_.data());

    traits_.items = static_cast<double>(layout.cells());
    traits_.bytes = triad_cell_bytes * traits_.items;
    traits_.checks = {"every cell against its formula"};
    cells_.seed_field(b_, 0);
    cells_.seed_field(c_, 1);
  }

  void poison() override { cells_.poison(a_); }

  Check check() override { return cells_.check(a_, ExpectedTriad{}); }

  std::vector<Reference> references() override {
    const double arena_bytes = triad_cell_bytes * static_cast<double>(storage_.size());
    std::vector<Reference> found{
        {"unpartitioned",
         [this] { plain_triad(a_.data(), b_.data(), triad_scale, c_.data(), storage_.size()); },
         true, arena_bytes}};
    if (auto step = blas_triad(a_, b_, triad_scale, c_))
      found.push_back({"kokkos-kernels", std::move(step), true, arena_bytes});

    const std::vector<TriadPart> parts = this->parts();
    const auto one_by_one = [parts] {
      for (const TriadPart& part : parts)
        plain_triad(part.a, part.b, triad_scale, part.c, part.cells);
    };
    found.push_back({"native-separate", one_by_one, true, 0, storage_.layout().size()});
    found.push_back({"native-fused", plain_fused_triad(parts, triad_scale)});
    for (const FusionVariant& variant : study_)
      found.push_back({variant.name(), fused_triad(variant, parts, triad_scale)});
    return found;
  }

 private:
  std::vector<TriadPart> parts() const {
    std::vector<TriadPart> parts;
    for (int p = 0; p < storage_.layout().size(); ++p) {
      const std::int64_t first = storage_.first_cell(p);
      parts.push_back(
          {a_.data() + first, b_.data() + first, c_.data() + first, storage_.box(p).cells()});
    }
    return parts;
  }

  Storage storage_;
  std::vector<FusionVariant> study_;
  Cells cells_{storage_};
  Array<double> a_ = make_field("triad a", storage_);
  Array<double> b_ = make_field("triad b", storage_);
  Array<double> c_ = make_field("triad c", storage_);
};

}  // namespace

WorkloadRecipe triad_recipe(const TriadOptions& options) {
  return {[](const Layout& layout) {
            const double field = sizeof(double) * Storage::estimate(layout);
            return Footprint{3 * field, 0, 0, 64.0 * layout.size() + (on_gpu ? field / 128 : 0)};
          },
          [options](const Layout& layout) { return std::make_unique<Triad>(layout, options); }};
}

}  // namespace partita
