#include "partitions/layout.hpp"

#include <sstream>

namespace partita {
namespace {

std::string impossible_level(int number) {
  return "level " + std::to_string(number) + " is not from 0 to " +
         std::to_string(limits::levels - 1);
}

}  // namespace

void require_valid(const Box& box, int dimensions, const Origin& origin) {
  const auto fail = [&](const std::string& cause) {
    throw InputError(origin, "box " + to_string(box, dimensions) + " " + cause);
  };
  for (int axis = 0; axis < 3; ++axis) {
    if (box.hi[axis] < box.lo[axis]) fail(std::string("has hi below lo along ") + "ijk"[axis]);
    if (box.lo[axis] < -limits::index || box.hi[axis] > limits::index)
      fail("has an index beyond the limit of 2^56");
  }
  if (box.volume() > limits::cells) fail("has more cells than the limit of 2^60");
}

void require_partitions_within_limit(double count, const Origin& origin) {
  if (count > limits::partitions)
    throw InputError(origin,
                     "more partitions than the limit of " + std::to_string(limits::partitions));
}

bool can_refine(const Box& box, std::int64_t ratio) {
  const std::int64_t most = limits::index / ratio;
  return *std::min_element(box.lo.begin(), box.lo.end()) >= -most &&
         *std::max_element(box.hi.begin(), box.hi.end()) < most;
}

bool can_refine(const Box& box, const Point& ratios) {
  return can_refine(box, *std::max_element(ratios.begin(), ratios.end()));
}

std::string name_box(const Layout& layout, int partition) {
  const Origin origin = layout.origin(partition);
  return "box " + to_string(layout[partition].box, layout.dimensions()) + " (" +
         (origin.source.empty() ? "number " + std::to_string(partition) : origin.text()) + ")";
}

std::string ratio_text(const Layout& layout, int level) {
  const Point ratios = layout.ratios(level);
  const int shown = layout.has_equal_ratios(level) ? 1 : layout.dimensions();
  std::string text = std::to_string(ratios[0]);
  for (int axis = 1; axis < shown; ++axis) text += " x " + std::to_string(ratios[axis]);
  return text;
}

Layout::Layout(int dimensions) : dimensions_(dimensions) {
  if (dimensions < 1 || dimensions > 3)
    throw std::invalid_argument("partita::Layout: there must be 1 to 3 dimensions, not " +
                                std::to_string(dimensions));
}

Layout::Layout(Share share) {
  share.own.clear();
  for (int partition = 0; partition < share.whole->size(); ++partition)
    if (share.owners[partition] == share.rank) share.own.push_back(partition);
  *this = share.whole->subset(share.own);
  share_ = std::make_shared<const Share>(std::move(share));
}

void Layout::add(const Box& box, int level_number, const Origin& origin,
                 std::optional<double> cost) {
  require_valid(box, dimensions_, origin);
  for (int axis = dimensions_; axis < 3; ++axis)
    if (box.lo[axis] != 0 || box.hi[axis] != 0)
      throw InputError(origin, "box " + to_string(box, 3) + " must run from 0 to 0 along " +
                                   "ijk"[axis] + ", since the layout is " +
                                   std::to_string(dimensions_) + "-D");
  require_partitions_within_limit(size() + 1, origin);
  if (level_number < 0 || level_number >= limits::levels)
    throw InputError(origin, impossible_level(level_number));
  if (box.cells() > limits::cells - cells_)
    throw InputError(origin, "the layout has more cells than the limit of 2^60");
  if (size() > 0 && cost.has_value() != has_costs())
    throw InputError(origin, "some boxes have a cost and some have none; give one for each");
  if (cost && !(*cost >= 0 && *cost <= 1e100)) {
    std::ostringstream cause;
    cause << "a cost must be from 0 to 1e100, not " << *cost;
    throw InputError(origin, cause.str());
  }

  Level& home = level(level_number);
  if (home.boxes == 0) home.source = origin.source;
  home.boxes += 1;
  home.cells += box.cells();
  cells_ += box.cells();
  partitions_.push_back({box, level_number, origin.line, cost});
}

Level& Layout::level(int number) {
  if (number < 0 || number >= limits::levels)
    throw std::invalid_argument("partita::Layout: " + impossible_level(number));
  if (number >= level_count()) {
    levels_.resize(number + 1);
    ratios_.resize(number + 1, refined({}, 2, dimensions_).extents());
  }
  return levels_[number];
}

Origin Layout::origin(int partition) const {
  return {levels_[partitions_[partition].level].source, partitions_[partition].line};
}

void Layout::set_ratios(int number, Point ratios) {
  std::fill(ratios.begin() + dimensions_, ratios.end(), 1);
  for (const std::int64_t ratio : ratios)
    if (ratio < 1 || ratio > 1 << 30)
      throw std::invalid_argument(
          "partita::Layout::set_ratios: a ratio must be from 1 to 2^30, not " +
          std::to_string(ratio));
  level(number);
  ratios_[number] = ratios;
}

bool Layout::has_equal_ratios(int number) const {
  return ratios(number) == refined({}, ratios(number)[0], dimensions_).extents();
}

Point Layout::ratios_between(int coarse, int fine) const {
  Point all{1, 1, 1};
  for (int number = coarse + 1; number <= fine; ++number) all = product(all, ratios(number));
  return all;
}

std::vector<std::array<double, 3>> Layout::cell_widths() const {
  std::vector<std::array<double, 3>> widths(levels_.size(), {1, 1, 1});
  for (int number = 1; number < level_count(); ++number)
    for (int axis = 0; axis < 3; ++axis)
      widths[number][axis] = widths[number - 1][axis] / static_cast<double>(ratios(number)[axis]);
  return widths;
}

std::vector<Box> Layout::domains() const {
  std::vector<Box> domains;
  for (const auto& domain : known_domains()) domains.push_back(domain.value_or(Box{}));
  return domains;
}

std::vector<std::optional<Box>> Layout::known_domains() const {
  std::vector<std::optional<Box>> bounds(levels_.size());
  for (const Partition& partition : partitions_) {
    auto& bound = bounds[partition.level];
    bound = hull(bound.value_or(partition.box), partition.box);
  }
  std::vector<std::optional<Box>> domains;
  std::optional<Box> domain;
  for (int number = 0; number < level_count(); ++number) {
    const Level& level = levels_[number];
    if (level.domain)
      domain = level.domain;
    else if (domain && can_refine(*domain, ratios(number)))
      domain = refined(*domain, ratios(number));
    else
      domain = bounds[number];
    domains.push_back(domain);
  }
  return domains;
}

Layout Layout::subset(const std::vector<int>& partitions) const {
  Layout result(dimensions_);
  result.mesh_ = mesh_;
  const std::vector<std::optional<Box>> all_domains = known_domains();
  for (int number = 0; number < level_count(); ++number) {
    result.set_ratios(number, ratios(number));
    result.level(number).domain = all_domains[number];
  }
  for (const int partition : partitions)
    result.add(partitions_[partition].box, partitions_[partition].level, origin(partition),
               partitions_[partition].cost);
  return result;
}

std::vector<int> Layout::partitions_on(int level) const {
  std::vector<int> found;
  for (int partition = 0; partition < size(); ++partition)
    if (partitions_[partition].level == level) found.push_back(partition);
  return found;
}

Layout Layout::only_level(int level) const {
  const std::vector<int> kept = whole().partitions_on(level);
  if (!share_) return subset(kept);
  Share share = *share_;
  share.whole = std::make_shared<const Layout>(whole().subset(kept));
  share.owners.clear();
  for (const int partition : kept) share.owners.push_back(share_->owners[partition]);
  return Layout(std::move(share));
}

std::optional<std::string> obstacle_to_refining(const Layout& layout) {
  std::vector<Point> to_finest(layout.level_count(), {1, 1, 1});
  for (int level = layout.level_count() - 2; level >= 0; --level) {
    to_finest[level] = product(to_finest[level + 1], layout.ratios(level + 1));
    if (*std::max_element(to_finest[level].begin(), to_finest[level].end()) > 1 << 30)
      return "the finest level is over 2^30 times as fine as level 0";
  }
  for (int p = 0; p < layout.size(); ++p)
    if (!can_refine(layout[p].box, to_finest[layout[p].level]))
      return name_box(layout, p) + " has too large an index to refine";
  return std::nullopt;
}

std::optional<std::string> obstacle_to_coupling(const Layout& layout) {
  if (auto obstacle = obstacle_to_refining(layout)) return obstacle;
  for (int p = 0; p < layout.size(); ++p) {
    const Box& box = layout[p].box;
    const int level = layout[p].level;
    const Point ratios = layout.ratios(level);
    if (level > 0 && !(refined(coarsened(box, ratios), ratios) == box))
      return name_box(layout, p) + " does not cover whole coarse cells at ratio " +
             ratio_text(layout, level);
  }
  return std::nullopt;
}

}  // namespace partita
