#include "partita/detail/halo_views.hpp"

#include <cstring>
#include <limits>

#include "partitions/ghost_finder.hpp"

namespace partita::detail {
namespace {

std::string sides_text(const FieldShape::Cells& cells) {
  return std::to_string(cells[0]) + " x " + std::to_string(cells[1]) + " x " +
         std::to_string(cells[2]);
}

}  // namespace

HaloViews::HaloViews(const HaloMesh& mesh, const HaloSpec& spec, const Layout& own,
                     const HaloPlan& plan, std::vector<int> own_boxes)
    : own_boxes_(std::move(own_boxes)),
      views_(own_boxes_.size()),
      extents_(own_boxes_.size()),
      widths_(mesh.widths),
      corners_(spec.corners),
      dimensions_(mesh.has_axis[2]   ? 3
                  : mesh.has_axis[1] ? 2
                                     : 1),
      may_lack_axis_(mesh.may_lack_axis) {
  const std::vector<Box> domains = mesh.layout.domains();
  for (int p = 0, b = 0; p < own.size(); ++p) {
    while (own_boxes_[b] != mesh.numbers[own.number_in_whole(p)]) ++b;
    view_of_.push_back(b);
    const Box whole = grown(own[p].box, widths_);
    const auto in_view = [&](const Box& box) { return shifted(box, negated(whole.lo)); };
    Box domain = intersection(whole, domains[own[p].level]);
    for (int axis = 0; axis < 3; ++axis) {
      extents_[b][axis] = static_cast<int>(whole.extent(axis));
      if (!spec.periodic[axis]) continue;
      domain.lo[axis] = whole.lo[axis];
      domain.hi[axis] = whole.hi[axis];
    }
    Geometry& view = views_[b];
    view = {in_view(own[p].box), in_view(own[p].box), in_view(domain)};

    const auto keep_away_from = [&](const Box& ghosts) {
      const int axis = axis_beyond(view.cells, ghosts);
      if (ghosts.hi[axis] < view.cells.lo[axis])
        view.interior.lo[axis] = view.cells.lo[axis] + widths_[axis];
      else
        view.interior.hi[axis] = view.cells.hi[axis] - widths_[axis];
    };
    for (const Box& ghosts : outside(view)) keep_away_from(ghosts);
    for (const GhostRegion& region : plan.ghosts[p])
      if (region.source >= own.size()) keep_away_from(in_view(region.cells));
    for (const FineGhostRegion& region : plan.fine_ghosts[p])
      if (region.source >= own.size() || region.run_length > 1)
        keep_away_from(in_view(region.cells));
  }
}

std::string HaloViews::misfit(const PackRecord& pack) const {
  if (!pack.mixed_orders.empty())
    return pack.mixed_orders + "; state one order for all, as the third argument of partita::pack";
  if (const int last = pack.rank - 1; last < 3 && may_lack_axis_[last])
    return std::string("the boxes are flat along ") + "ijk"[last] +
           " but have ghosts there, so an index of these Views could be that axis or a component; "
           "if the boxes lack the axis, set spec.ghosts[" +
           std::to_string(last) + "] to 0, and otherwise set spec.domain";
  const FieldShape& shape = pack.shape(dimensions_);
  const auto view_name = [&](std::size_t b) {
    const std::string box = "box " + std::to_string(own_boxes_[b]);
    return "the View of " + box +
           (own_boxes_[b] == static_cast<int>(b) ? ""
                                                 : ", at " + std::to_string(b) + " in the pack,");
  };
  if (shape.cells.size() != extents_.size())
    return "this rank has " + std::to_string(extents_.size()) + " boxes, but the pack has " +
           std::to_string(shape.cells.size()) + " Views";
  const std::size_t bytes = extents_.size() * sizeof(FieldShape::Cells);
  if (bytes > 0 && std::memcmp(shape.cells.data(), extents_.data(), bytes) != 0)
    for (std::size_t b = 0; b < extents_.size(); ++b)
      if (shape.cells[b] != extents_[b] && !views_[b].cells.empty())
        return view_name(b) + " has " + sides_text(shape.cells[b]) +
               " cells along i, j and k, but the box with its ghosts has " +
               sides_text(extents_[b]) + "; this pack is indexed " +
               (pack.order == IndexOrder::ijk ? "(i, j, k, c)" : "(c, k, j, i)");
  for (std::size_t n = 0; n < view_of_.size() && !shape.has_even_components; ++n)
    if (shape.components[view_of_[n]] != components(pack))
      return view_name(view_of_[n]) + " does not have the " + std::to_string(*components(pack)) +
             " components of those before it";
  if (on_gpu && shape.longest_stride > static_cast<std::size_t>(std::numeric_limits<int>::max()))
    return "a View has a stride of 2 GiB or more; chop its box";
  return "";
}

std::optional<int> HaloViews::components(const PackRecord& pack) const {
  const FieldShape& shape = pack.shape(dimensions_);
  return view_of_.empty() ? std::nullopt : std::optional(shape.components[view_of_.front()]);
}

std::vector<Box> HaloViews::cells() const {
  std::vector<Box> boxes;
  boxes.reserve(views_.size());
  for (const Geometry& view : views_) boxes.push_back(view.cells);
  return boxes;
}

std::vector<Box> HaloViews::interior() const {
  std::vector<Box> boxes;
  boxes.reserve(views_.size());
  for (const Geometry& view : views_) boxes.push_back(view.interior);
  return boxes;
}

HaloViews::Regions HaloViews::rim() const {
  Regions regions;
  for (const Geometry& view : views_) {
    std::vector<Box>& rest = regions.emplace_back(view.cells.empty() ? 0 : 1, view.cells);
    subtract(rest, view.interior);
  }
  return regions;
}

HaloViews::Regions HaloViews::outside() const {
  Regions regions;
  for (const Geometry& view : views_) regions.push_back(outside(view));
  return regions;
}

HaloViews::Regions HaloViews::outside(int axis, int side) const {
  Regions regions;
  for (const Geometry& view : views_) {
    std::vector<Box>& beyond = regions.emplace_back();
    for (Box ghosts : ghost_cover_of(view)) {
      if (side < 0)
        ghosts.hi[axis] = std::min(ghosts.hi[axis], view.domain.lo[axis] - 1);
      else
        ghosts.lo[axis] = std::max(ghosts.lo[axis], view.domain.hi[axis] + 1);
      if (!ghosts.empty()) beyond.push_back(ghosts);
    }
  }
  return regions;
}

std::vector<Box> HaloViews::ghost_cover_of(const Geometry& view) const {
  return view.cells.empty() ? std::vector<Box>() : ghost_cover(view.cells, widths_, corners_);
}

std::vector<Box> HaloViews::outside(const Geometry& view) const {
  std::vector<Box> ghosts = ghost_cover_of(view);
  subtract(ghosts, view.domain);
  return ghosts;
}

}  // namespace partita::detail
