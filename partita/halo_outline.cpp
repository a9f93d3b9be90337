#include "partita/halo_outline.hpp"

#include <set>

#include "partita/halo/gather_tables.hpp"
#include "partita/halo/mesh.hpp"
#include "partitions/exchange/fill.hpp"
#include "partitions/exchange/flux_faces.hpp"

namespace partita {
namespace {

std::vector<ExchangeOutline::Task> tasks_of_stage(const detail::ExchangePlan& plan,
                                                  const detail::ExchangeStage& stage) {
  std::vector<ExchangeOutline::Task> tasks;
  for (int view = 0; view < stage.views(); ++view) {
    if (stage.is_empty(view)) continue;
    ExchangeOutline::Task task{view, {}, false, 0};
    std::set<int> sources;
    plan.for_each_read(stage, view, [&](int block, double cells) {
      if (block >= 0 && plan.fills_views) sources.insert(block);
      task.reads_messages = task.reads_messages || block < 0;
      task.cells += cells;
    });
    task.sources.assign(sources.begin(), sources.end());
    tasks.push_back(std::move(task));
  }
  return tasks;
}

ExchangeOutline whole_outline(const detail::ExchangePlan& plan) {
  return detail::outline_of(plan, plan.local);
}

}  // namespace

ExchangeOutline detail::outline_of(const ExchangePlan& plan, const ExchangeStage& local) {
  return {tasks_of_stage(plan, plan.pack), tasks_of_stage(plan, local),
          tasks_of_stage(plan, plan.unpack)};
}

struct HaloOutline::State {
  State(const Layout& layout, const HaloSpec& spec,
        const std::optional<detail::HaloMesh::Owners>& owners)
      : mesh(layout, spec, owners), fill(detail::plan_fill(mesh, mesh.rules)) {}

  void require_aligned_levels() const {
    if (const auto obstacle = mesh.obstacle_to_coupling())
      throw std::invalid_argument("partita::HaloOutline: " + *obstacle);
  }

  detail::HaloMesh mesh;
  detail::ExchangePlan fill;
};

HaloOutline::HaloOutline(const Layout& layout, const HaloSpec& spec,
                         const Distribution& distribution) {
  std::optional<detail::HaloMesh::Owners> owners;
  if (const auto& ranks = distribution.communicator())
    owners.emplace(detail::HaloMesh::Owners{distribution.ranks_, ranks->rank(), ranks->size()});
  state_ = std::make_shared<State>(layout, spec, owners);
}

ExchangeOutline HaloOutline::fill() const { return whole_outline(state_->fill); }

ExchangeOutline HaloOutline::beside_gather() const {
  return detail::outline_of(state_->fill, detail::stage_beside_gather(state_->fill));
}

std::vector<HaloOutline::Copy> HaloOutline::copies(int b) const {
  const detail::ExchangePlan& fill = state_->fill;
  const detail::ListByView<detail::Region>& all = fill.local.regions;
  std::vector<Copy> copies;
  for (int n = all.first.at(b); n < all.first.at(b + 1); ++n) {
    const detail::Region& region = all.items[n];
    if (!fill.is_plain_copy(region)) continue;
    const auto &from = region.from.index, &to = region.to.index;
    const auto [i, j, k] = fill.shapes[region.shape].extent;
    copies.push_back({shifted(box_of_size({i, j, k}), {to[0], to[1], to[2]}),
                      region.from.block,
                      {from[0] - to[0], from[1] - to[1], from[2] - to[2]}});
  }
  return copies;
}

std::vector<ExchangeOutline> HaloOutline::average_down() const {
  if (state_->mesh.layout.level_count() > 1 && !state_->mesh.rules.coupled)
    throw std::invalid_argument("partita::HaloOutline: averaging down needs spec.between_levels");
  state_->require_aligned_levels();
  std::vector<ExchangeOutline> rounds;
  for (int level = state_->mesh.layout.level_count() - 2; level >= 0; --level)
    rounds.push_back(whole_outline(detail::plan_average_down(state_->mesh, level)));
  return rounds;
}

ExchangeOutline HaloOutline::fluxes() const {
  state_->require_aligned_levels();
  const detail::HaloMesh& mesh = state_->mesh;
  return whole_outline(detail::plan_flux_faces(mesh, mesh.rules.periodic).exchange);
}

}  // namespace partita
