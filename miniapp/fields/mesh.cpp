#include "miniapp/fields/mesh.hpp"

#include <set>

#include "miniapp/backend/ranks.hpp"
#include "miniapp/support/value.hpp"

namespace partita {
namespace {

// A Halo refuses a box that leaves the domain, which matters only where the domain wraps.
Layout with_periodic_domain(Layout layout, const HaloRules& rules) {
  const std::vector<Box> domains = layout.domains();
  for (int level = 0; level < layout.level_count(); ++level)
    layout.level(level).domain = rules.wraps() ? std::optional(domains[level]) : std::nullopt;
  return layout;
}

// This rank's share, with no way to reach the others.
Distribution alone(const Layout& layout) {
  const Share* share = layout.share();
  return share != nullptr ? lone_rank(share->rank, share->ranks, share->owners) : Distribution();
}

Distribution distribution_of(const Layout& layout, bool staged) {
  if (layout.share() == nullptr || layout.stands_alone()) return alone(layout);
  return ranks::distribution(layout.share()->owners, staged ? Buffers::staged : Buffers::device);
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

const HaloOutline& Mesh::halo_outline(bool corners) {
  if (const auto known = outlines_.find(corners); known != outlines_.end()) return known->second;
  if (!is_outline()) halo(corners);  // so that all ranks refuse together
  try {
    const HaloOutline outline(with_periodic_domain(layout_.whole(), rules()), spec(corners),
                              alone(layout_));
    return outlines_.emplace(corners, outline).first->second;
  } catch (const std::logic_error& refusal) {
    throw Unsupported(refusal.what());
  }
}

template <class T>
Field<T> Mesh::add_field(const std::string& name, int components, StartValue start) {
  Field<T> field{{Pack<FieldView<T>>::placeholder(), 0, components},
                 Pack<FieldView<const T>>::placeholder()};
  if (!is_outline()) {
    require_int_offsets(components);
    field = make_field<T>(name, Storage::in_frames(layout_, frames_, components));
    field.pack = pack_of<T>(field, all_boxes(layout_.size()));
    field.read_only = pack_of<const T>(field, all_boxes(layout_.size()));
  }
  field.start = start;
  fields_[field.pack.id()] = fields_[field.read_only.id()] = field.number;
  return field;
}

template Field<double> Mesh::add_field(const std::string&, int, StartValue);
template Field<float> Mesh::add_field(const std::string&, int, StartValue);

ReducedValue Mesh::add_reduced_value(const std::string& name) {
  ReducedValue result{};
  if (!is_outline()) result.value = decltype(result.value)("partita::" + name);
  values_[result.marker.id()] = result.number;
  return result;
}

RegisterField Mesh::add_flux_register(int components) {
  RegisterField sums{};
  if (!is_conservative()) return sums;
  if (!is_outline()) sums.fluxes = {halo(rules().corners), components};
  registers_.push_back(sums.number);
  return sums;
}

Accesses Mesh::accesses_of(const CapturedPacks& packs) const {
  const auto numbers_among = [](const std::map<std::uint64_t, int>& known,
                                const std::vector<std::uint64_t>& ids) {
    std::set<int> numbers;
    for (const std::uint64_t id : ids)
      if (const auto found = known.find(id); found != known.end()) numbers.insert(found->second);
    return std::vector<int>(numbers.begin(), numbers.end());
  };
  for (const std::uint64_t id : packs.written)
    if (fields_.count(id) == 0)
      throw std::logic_error(
          "a kernel could write a pack that is no field of its mesh, so the step cannot tell which "
          "tasks must wait for it; put reading(...).writing(...) before the kernel");
  return {numbers_among(fields_, packs.read), numbers_among(fields_, packs.written),
          numbers_among(values_, packs.read)};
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
