#include "partita/halo/views.hpp"

#include <limits>

#include "partitions/exchange/source_finder.hpp"

namespace partita::detail {
namespace {

std::string sides_text(const FieldShape::Cells& cells) {
  return std::to_string(cells[0]) + " x " + std::to_string(cells[1]) + " x " +
         std::to_string(cells[2]);
}

}  // namespace

HaloViews::HaloViews(const HaloMesh& mesh)
    : mesh_(mesh), domains_(mesh.layout.domains()), extents_(mesh.views) {
  for (int p = 0; p < mesh.layout.size(); ++p) {
    if (!mesh.owns(p)) continue;
    partitions_.push_back(p);
    const Box whole = grown(mesh.indices(p), mesh.rules.widths);
    for (int axis = 0; axis < 3; ++axis)
      extents_[mesh.holders[p].block][axis] = static_cast<int>(whole.extent(axis));
  }
  for (Box& domain : domains_) domain = mesh.rules.indices_of(domain);
}

std::string HaloViews::misfit(const PackRecord& pack, std::optional<int> face_axis) const {
  std::atomic<std::uint64_t>& last_fitted = pack.last_fitted[face_axis.value_or(3)];
  if (last_fitted == number_) return "";
  std::string cause = find_misfit(pack, face_axis);
  if (cause.empty()) last_fitted = number_;
  return cause;
}

std::string HaloViews::find_misfit(const PackRecord& pack, std::optional<int> face_axis) const {
  if (!pack.mixed_orders.empty())
    return pack.mixed_orders + "; state one order for all, as the third argument of partita::pack";
  if (const int last = pack.rank - 1; last < 3 && mesh_.may_lack_axis[last])
    return std::string("the boxes are flat along ") + "ijk"[last] +
           " but have ghosts there, so an index of these Views could be that axis or a component; "
           "if the boxes lack the axis, set spec.ghosts[" +
           std::to_string(last) + "] to 0, and otherwise set spec.domain";
  const FieldShape& shape = pack.shape(dimensions());
  const auto view_name = [&](std::size_t b) {
    const std::string box = "box " + std::to_string(mesh_.own_boxes[b]);
    return "the View of " + box +
           (mesh_.own_boxes[b] == static_cast<int>(b)
                ? ""
                : ", at " + std::to_string(b) + " in the pack,");
  };
  if (shape.cells.size() != extents_.size())
    return "this rank has " + std::to_string(extents_.size()) + " boxes, but the pack has " +
           std::to_string(shape.cells.size()) + " Views";
  const Point widths = mesh_.order.of(mesh_.rules.widths);
  const auto fits = [&](std::size_t b) {
    if (extents_[b][0] == 0) return true;
    for (int axis = 0; axis < 3; ++axis) {
      const int more = shape.cells[b][axis] - extents_[b][mesh_.order.axis(axis)];
      const bool needs_one = face_axis == axis && widths[axis] == 0;
      if (more < (needs_one ? 1 : 0) || more > (face_axis ? 1 : 0)) return false;
    }
    return true;
  };
  for (std::size_t b = 0; b < extents_.size(); ++b)
    if (!fits(b))
      return view_name(b) + " has " + sides_text(shape.cells[b]) +
             " cells along i, j and k, but the box with its ghosts " +
             (mesh_.rules.is_staggered() ? "and last faces " : "") + "has " +
             sides_text(mesh_.order.of(extents_[b])) +
             (face_axis ? ", and its last face needs a ghost cell or one more index" : "") +
             "; this pack is indexed " +
             (pack.order == IndexOrder::ijk ? "(i, j, k, c)" : "(c, k, j, i)");
  for (std::size_t b = 0; b < extents_.size() && !shape.has_even_components; ++b)
    if (extents_[b][0] > 0 && shape.components[b] != components(pack))
      return view_name(b) + " does not have the " + std::to_string(components(pack).value_or(0)) +
             " components of those before it";
  if (on_gpu && shape.longest_stride > static_cast<std::size_t>(std::numeric_limits<int>::max()))
    return "a View has a stride of 2 GiB or more; chop its box";
  return "";
}

std::optional<int> HaloViews::components(const PackRecord& pack) const {
  if (partitions_.empty()) return std::nullopt;
  return pack.shape(dimensions()).components[mesh_.holders[partitions_.front()].block];
}

std::vector<std::size_t> HaloViews::starts_in_one_array(int components) const {
  if (components < 1)
    throw std::invalid_argument("partita::Halo::allocate: there must be a component, not " +
                                std::to_string(components));
  constexpr int alignment = 32;
  std::vector<std::size_t> starts{0};
  for (const auto& [i, j, k] : extents_)
    starts.push_back(starts.back() +
                     ceil_div(std::int64_t{i} * j * k * components, alignment) * alignment);
  return starts;
}

std::vector<Box> HaloViews::cells() const {
  std::vector<Box> boxes(mesh_.views, box_of_size({}));
  for (const int p : partitions_) boxes[mesh_.holders[p].block] = in_view(p, mesh_.indices(p));
  return boxes;
}

std::vector<Box> HaloViews::interior(const ExchangePlan& fill) const {
  const std::vector<Box> all = cells();
  const Point& widths = mesh_.rules.widths;
  std::vector<Box> inner = all;
  const auto keep_away_from = [&](int b, const Box& ghosts) {
    const int axis = axis_beyond(all[b], ghosts);
    if (ghosts.hi[axis] < all[b].lo[axis])
      inner[b].lo[axis] = all[b].lo[axis] + widths[axis];
    else
      inner[b].hi[axis] = all[b].hi[axis] - widths[axis];
  };
  const Regions beyond = outside();
  for (int b = 0; b < mesh_.views; ++b)
    for (const Box& ghosts : beyond[b]) keep_away_from(b, ghosts);
  fill.for_each_late_region(keep_away_from);
  return inner;
}

HaloViews::Regions HaloViews::rim(const ExchangePlan& fill) const {
  const std::vector<Box> inner = interior(fill);
  Regions regions(mesh_.views);
  for (const int p : partitions_) {
    const int b = mesh_.holders[p].block;
    regions[b] = {in_view(p, mesh_.indices(p))};
    subtract(regions[b], inner[b]);
  }
  return regions;
}

HaloViews::Regions HaloViews::outside() const {
  Regions regions(mesh_.views);
  for (const int p : partitions_) {
    std::vector<Box>& beyond = regions[mesh_.holders[p].block] = ghost_cover_of(p);
    subtract(beyond, domain_in_view(p));
  }
  return regions;
}

HaloViews::Regions HaloViews::outside(int axis, int side) const {
  Regions regions(mesh_.views);
  for (const int p : partitions_) {
    const Box domain = domain_in_view(p);
    for (Box ghosts : ghost_cover_of(p)) {
      if (side < 0)
        ghosts.hi[axis] = std::min(ghosts.hi[axis], domain.lo[axis] - 1);
      else
        ghosts.lo[axis] = std::max(ghosts.lo[axis], domain.hi[axis] + 1);
      if (!ghosts.empty()) regions[mesh_.holders[p].block].push_back(ghosts);
    }
  }
  return regions;
}

Box HaloViews::domain_in_view(int partition) const {
  const Box whole = grown(mesh_.indices(partition), mesh_.rules.widths);
  Box domain = intersection(whole, domains_[mesh_.layout[partition].level]);
  for (int axis = 0; axis < 3; ++axis) {
    if (!mesh_.rules.periodic[axis]) continue;
    domain.lo[axis] = whole.lo[axis];
    domain.hi[axis] = whole.hi[axis];
  }
  return in_view(partition, domain);
}

std::vector<Box> HaloViews::ghost_cover_of(int partition) const {
  return ghost_cover(in_view(partition, mesh_.indices(partition)), mesh_.rules.widths,
                     mesh_.rules.corners);
}

int FieldCheck::components(const PackRecord& pack, int first, std::optional<int> count) const {
  if (const std::string cause = views.misfit(pack, face_axis); !cause.empty()) refuse(cause);
  const std::optional<int> all = views.components(pack);
  if (all && count && (first < 0 || *count < 0 || *count > *all - first))
    refuse("the Views have " + std::to_string(*all) + " components, so not " +
           std::to_string(*count) + " from number " + std::to_string(first) + " on");
  return count.value_or(all.value_or(0));
}

void FieldCheck::require_arithmetic(bool has_mean, bool has_slopes) const {
  if (takes_slopes && !has_slopes)
    refuse(
        "fine cells are interpolated from coarser ones, so values must be float or double; give "
        "any other type a halo with Prolongation::constant");
  if (takes_means && !has_mean)
    refuse(
        "coarse cells take the mean of finer ones, so values must be numbers: built-in ones, or "
        "Kokkos::complex");
}

void FieldCheck::require_vector(const PackRecord& pack, int first) const {
  const std::optional<int> all = views.components(pack);
  if (all && (first < 0 || first > *all - views.dimensions()))
    refuse("the Views have " + std::to_string(*all) + " components, so no vector of " +
           std::to_string(views.dimensions()) + " from number " + std::to_string(first) + " on");
}

void FieldCheck::refuse(const std::string& cause) const {
  throw std::invalid_argument(call + (": " + cause));
}

}  // namespace partita::detail
