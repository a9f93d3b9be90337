// Enzo's .hierarchy files, which place grids by physical edges and link them into levels.
#include <fmt/format.h>

#include <cmath>
#include <map>

#include "partitions/readers/formats.hpp"

namespace partita {
namespace {

struct Grid {
  Origin origin;
  int rank = 0;
  std::vector<double> start, end, left, right;
  std::int64_t next_on_level = 0;
  std::int64_t first_child = 0;
  int level = -1;

  double cells(int axis) const { return end[axis] - start[axis] + 1; }
  double cell_width(int axis) const { return (right[axis] - left[axis]) / cells(axis); }
};

using Grids = std::map<std::int64_t, Grid>;

std::vector<double> numbers(std::string_view text, const Origin& origin) {
  std::vector<double> values;
  for (const std::string_view word : detail::words_of(text)) {
    const std::optional<double> value = parse_real(word);
    if (!value) throw InputError(origin, "expected numbers, but found " + excerpt(text));
    values.push_back(*value);
  }
  return values;
}

std::int64_t grid_number(std::string_view text, const Origin& origin) {
  return whole_within(text, 0, limits::partitions, "a grid's number", origin);
}

// Pointer: Grid[n]->NextGridThisLevel = m, which may stand in any grid's block.
void read_pointer(std::string_view key, std::string_view value, const Origin& origin,
                  Grids& grids) {
  const std::size_t open = key.find('[') + 1;
  const auto grid = grids.find(grid_number(key.substr(open, key.find(']') - open), origin));
  if (grid == grids.end()) throw InputError(origin, "this pointer belongs to no grid above it");
  const bool sibling = key.find("NextGridThisLevel") != std::string_view::npos;
  (sibling ? grid->second.next_on_level : grid->second.first_child) = grid_number(value, origin);
}

Grids read_grids(Scanner& scanner) {
  Grids grids;
  Grid* grid = nullptr;
  while (!scanner.at_end()) {
    const Origin origin = scanner.origin();
    std::string_view line = scanner.rest_of_line();
    line = line.substr(0, line.find('#'));
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos)
      throw InputError(origin, "expected 'key = value', but found " + excerpt(line));
    const std::string_view key = trimmed(line.substr(0, equals));
    const std::string_view value = trimmed(line.substr(equals + 1));
    if (key == "Grid") {
      const auto [entry, is_new] = grids.try_emplace(grid_number(value, origin));
      if (!is_new) throw InputError(origin, fmt::format("grid {} is repeated", entry->first));
      grid = &entry->second;
      grid->origin = origin;
    }
    if (grid == nullptr) throw InputError(origin, "expected 'Grid = 1'");
    if (key == "GridRank") grid->rank = static_cast<int>(whole_within(value, 1, 3, key, origin));
    if (key == "GridStartIndex") grid->start = numbers(value, origin);
    if (key == "GridEndIndex") grid->end = numbers(value, origin);
    if (key == "GridLeftEdge") grid->left = numbers(value, origin);
    if (key == "GridRightEdge") grid->right = numbers(value, origin);
    if (key.substr(0, 8) == "Pointer:") read_pointer(key, value, origin, grids);
  }
  return grids;
}

void require_complete(const Grid& grid, int rank) {
  const std::size_t given =
      std::min({grid.start.size(), grid.end.size(), grid.left.size(), grid.right.size()});
  if (grid.rank == 0 || given < static_cast<std::size_t>(grid.rank))
    throw InputError(grid.origin,
                     "this grid lacks its rank, an index or an edge; is the file cut short?");
  if (grid.rank != rank)
    throw InputError(grid.origin, fmt::format("a {}-D grid among {}-D ones", grid.rank, rank));
  for (int axis = 0; axis < rank; ++axis)
    if (grid.cells(axis) < 1 || !std::isnormal(grid.cell_width(axis)) || grid.cell_width(axis) < 0)
      throw InputError(grid.origin, "this grid ends before it starts");
  if (grid.level < 0) throw InputError(grid.origin, "no pointer leads to this grid");
}

// Returns the first grid found on each level.
std::vector<const Grid*> assign_levels(Grids& grids) {
  std::vector<const Grid*> firsts;
  std::vector<Grid*> pending{&grids.begin()->second};
  pending[0]->level = 0;
  while (!pending.empty()) {
    const Grid& grid = *pending.back();
    pending.pop_back();
    if (grid.level == limits::levels)
      throw InputError(grid.origin, "this grid is too many levels deep");
    if (grid.level == static_cast<int>(firsts.size())) firsts.push_back(&grid);
    for (const auto& [number, level] :
         {std::pair(grid.next_on_level, grid.level), {grid.first_child, grid.level + 1}}) {
      if (number == 0) continue;
      const auto next = grids.find(number);
      if (next == grids.end())
        throw InputError(grid.origin,
                         fmt::format("this grid points to grid {}, which the file lacks", number));
      if (next->second.level >= 0)
        throw InputError(grid.origin, fmt::format("grid {} is pointed to twice", number));
      next->second.level = level;
      pending.push_back(&next->second);
    }
  }
  return firsts;
}

std::int64_t nearest_index(double value, const Origin& origin) {
  if (!(std::abs(value) < limits::index))
    throw InputError(origin, "this grid has an index beyond the limit of 2^56");
  return std::llround(value);
}

}  // namespace

LayoutFile read_enzo_hierarchy(Scanner& scanner) {
  Grids grids = read_grids(scanner);
  const std::vector<const Grid*> firsts = assign_levels(grids);
  const Grid& root = *firsts[0];
  std::vector<double> corner = root.left;
  for (const auto& [number, grid] : grids) {
    require_complete(grid, root.rank);
    for (int axis = 0; axis < root.rank && grid.level == 0; ++axis)
      corner[axis] = std::min(corner[axis], grid.left[axis]);
  }

  // Widths come from the root and whole ratios, since a deep grid's edges have too few digits.
  Layout layout(root.rank);
  std::vector<double> refinement{1};
  for (int level = 1; level < static_cast<int>(firsts.size()); ++level) {
    const double ratio =
        std::round(firsts[level - 1]->cell_width(0) / firsts[level]->cell_width(0));
    if (ratio < 1 || ratio > limits::ratio)
      throw InputError(
          firsts[level]->origin,
          fmt::format("this grid is not 1 to {} times as fine as its parent", limits::ratio));
    const auto whole = static_cast<std::int64_t>(ratio);
    layout.set_ratios(level, {whole, whole, whole});
    refinement.push_back(refinement.back() * ratio);
  }
  for (const auto& [number, grid] : grids) {
    Box box;
    for (int axis = 0; axis < root.rank; ++axis) {
      const double offset = (grid.left[axis] - corner[axis]) / root.cell_width(axis);
      box.lo[axis] = nearest_index(offset * refinement[grid.level], grid.origin);
      box.hi[axis] = box.lo[axis] + nearest_index(grid.cells(axis), grid.origin) - 1;
    }
    layout.add(box, grid.level, grid.origin);
  }
  return {std::move(layout), {}, "an Enzo hierarchy"};
}

}  // namespace partita
