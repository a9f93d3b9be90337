#include "miniapp/fields/mesh.hpp"

#include "miniapp/backend/lone_rank.hpp"
#include "miniapp/backend/ranks.hpp"
#include "miniapp/support/value.hpp"
#include "partitions/exchange/fill.hpp"

namespace partita {
namespace {

// A Halo refuses a box that leaves the domain, which matters only where the domain wraps.
Layout with_periodic_domain(Layout layout, const HaloRules& rules) {
  const std::vector<Box> domains = layout.domains();
  for (int level = 0; level < layout.level_count(); ++level)
    layout.level(level).domain = rules.wraps() ? std::optional(domains[level]) : std::nullopt;
  return layout;
}

Distribution distribution_of(const Layout& layout, bool staged) {
  const Share* share = layout.share();
  if (share == nullptr) return {};
  if (layout.stands_alone())
    return {std::make_shared<LoneRank>(share->rank, share->ranks), share->owners, Buffers::device};
  return {ranks::communicator(), share->owners, staged ? Buffers::staged : Buffers::device};
}

}  // namespace

Mesh::Mesh(const Layout& layout, const HaloOptions& options, Purpose purpose)
    : layout_(layout), options_(options), purpose_(purpose) {
  if (options.conservative && layout.stands_alone())
    throw Unsupported(
        "conservative levels need the fluxes of all ranks, so a share cannot run alone");
  halo_plan(rules().corners);
  for (const Partition& partition : layout_.partitions())
    frames_.push_back(grown(partition.box, rules().widest(), layout_.dimensions()));
  if (layout.stands_alone())
    notes_.emplace_back(
        "cells that other ranks own come from a stand-in buffer, and keep their first values; "
        "messages are packed and unpacked, but not sent");
  else if (on_gpu && layout_.share() != nullptr)
    notes_.emplace_back(options.staged ? "messages are staged through the host"
                                       : "MPI is given the GPU's own buffers");
}

const HaloPlan& Mesh::halo_plan(bool corners) {
  HaloRules wanted = rules();
  wanted.corners = corners;
  if (halo_plans_.count(corners) == 0) halo_plans_[corners] = checked_halo_plan(layout_, wanted);
  return halo_plans_[corners];
}

HaloSpec Mesh::spec(bool corners) const {
  HaloSpec spec;
  spec.ghosts.fill(rules().widest());
  spec.corners = corners;
  spec.periodic = rules().periodic;
  spec.between_levels = rules().coupled;
  spec.prolongation = rules().prolongation;
  return spec;
}

const Halo& Mesh::halo(bool corners) {
  if (const auto known = halos_.find(corners); known != halos_.end()) return known->second;
  try {
    const Halo halo(main_instance().space, with_periodic_domain(layout_.whole(), rules()),
                    spec(corners), distribution_of(layout_, options_.staged));
    return halos_.emplace(corners, halo).first->second;
  } catch (const std::logic_error& refusal) {
    throw Unsupported(refusal.what());
  }
}

const detail::HaloMesh& Mesh::halo_mesh(bool corners) {
  if (!is_outline()) return detail::halo_state(halo(corners))->mesh();
  std::optional<detail::HaloMesh::Owners> owners;
  if (const Share* share = layout_.share())
    owners.emplace(detail::HaloMesh::Owners{share->owners, share->rank, share->ranks});
  try {
    return outlined_halos_
        .try_emplace(corners, with_periodic_domain(layout_.whole(), rules()), spec(corners), owners)
        .first->second;
  } catch (const std::logic_error& refusal) {
    throw Unsupported(refusal.what());
  }
}

const detail::ExchangePlan& Mesh::fill_plan(bool corners) {
  if (!is_outline()) return detail::halo_state(halo(corners))->ghosts().plan;
  const detail::HaloMesh& boxes = halo_mesh(corners);
  if (outlined_fills_.count(corners) == 0)
    outlined_fills_[corners] = detail::plan_fill(boxes, boxes.rules);
  return outlined_fills_[corners];
}

RegisterField Mesh::add_flux_register(int components) {
  if (!is_conservative() || is_outline()) return {{}, numbers_++};
  return {{halo(rules().corners), components}, numbers_++};
}

ReducedValue Mesh::add_reduced_value(const std::string& name) {
  ReducedValue result{{}, numbers_++};
  if (!is_outline()) result.value = decltype(result.value)("partita::" + name);
  return result;
}

double Mesh::field_size(const Layout& layout, int ghosts, int components) {
  double size = 0;
  for (const Partition& partition : layout.partitions())
    size += grown(partition.box, ghosts, layout.dimensions()).volume() * components +
            Arena<double>::alignment;
  return size;
}

// Of all ranks' boxes, so that they refuse together.
void Mesh::require_int_offsets(int components) const {
  const Layout& whole = layout_.whole();
  for (int b = 0; b < whole.size(); ++b)
    if (grown(whole[b].box, rules().widest(), whole.dimensions()).volume() * components >
        std::numeric_limits<int>::max())
      throw Unsupported(name_box(whole, b) +
                        " has more values than an int can count; layout.max_box chops it");
}

}  // namespace partita
