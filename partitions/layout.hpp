// A layout is the boxes of one or more refinement levels. Each box is a partition.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "partitions/box.hpp"
#include "partitions/input_error.hpp"

namespace partita {

namespace limits {
constexpr std::int64_t partitions = 1 << 22;
constexpr int levels = 64;
constexpr int ratio = 1024;
// These two leave room to grow, refine and sum boxes in 64 bits.
constexpr std::int64_t index = std::int64_t{1} << 56;
constexpr std::int64_t cells = std::int64_t{1} << 60;
}  // namespace limits

struct Partition {
  Box box;
  int level = 0;
  int line = 0;                     // in its level's source, for messages
  std::optional<double> cost = {};  // the user's own, in any unit; all boxes have one, or none
};

struct Level {
  std::optional<Box> domain;
  std::string source;
  std::int64_t boxes = 0;
  std::int64_t cells = 0;
};

// How the user's code runs on these boxes, as far as its files say.
struct MeshOptions {
  std::optional<int> ghosts;
  std::optional<std::array<bool, 3>> periodic;
  std::optional<int> pack_size;  // the blocks in one launch
};

class Layout;

// Where one rank's boxes stand among all the boxes.
struct Share {
  std::shared_ptr<const Layout> whole;
  std::vector<int> owners;  // the rank of each of the whole's partitions
  int ranks = 1;
  int rank = 0;
  bool others_run = false;    // as MPI ranks; if not, their cells keep their first values
  std::vector<int> own = {};  // each of this rank's partitions, numbered as in the whole
};

class Layout {
 public:
  // Throws std::invalid_argument unless there are 1 to 3 dimensions.
  explicit Layout(int dimensions = 3);

  // The boxes that `share.rank` owns, which may be none.
  explicit Layout(Share share);

  // Throws InputError if the box is inside out, reaches along an axis that the layout lacks, or
  // passes a limit. `origin` is the file and line that such a message starts with, if any.
  void add(const Box& box, int level = 0, const Origin& origin = {},
           std::optional<double> cost = {});

  // Creates the level, and any coarser ones, if need be. Throws std::invalid_argument for a number
  // that no level can have.
  Level& level(int number);

  int dimensions() const { return dimensions_; }
  int size() const { return static_cast<int>(partitions_.size()); }
  std::int64_t cells() const { return cells_; }
  const Partition& operator[](int partition) const { return partitions_[partition]; }
  const std::vector<Partition>& partitions() const { return partitions_; }
  const std::vector<Level>& levels() const { return levels_; }
  int level_count() const { return static_cast<int>(levels_.size()); }
  Origin origin(int partition) const;
  bool has_costs() const { return size() > 0 && partitions_[0].cost; }

  // A level's refinement along each axis, which is 1 along one that the layout lacks.
  // It is 2 until it is set. Both throw std::logic_error for an impossible level or ratio.
  Point ratios(int level) const { return ratios_.at(level); }
  void set_ratios(int level, Point ratios);
  bool has_equal_ratios(int level) const;
  Point ratios_between(int coarse_level, int fine_level) const;

  // For each level, a cell's width along each axis, in cells of level 0.
  std::vector<std::array<double, 3>> cell_widths() const;

  MeshOptions& mesh() { return mesh_; }
  const MeshOptions& mesh() const { return mesh_; }

  // Each level's domain. Where none is stated, it is the bounding box of the coarsest boxes,
  // refined.
  std::vector<Box> domains() const;

  // The given partitions alone, with the same levels and domains.
  Layout subset(const std::vector<int>& partitions) const;
  std::vector<int> partitions_on(int level) const;

  // One level alone. Of a share, it is the same rank's share of that level.
  Layout only_level(int level) const;

  const Share* share() const { return share_.get(); }  // null unless this is one
  const Layout& whole() const { return share_ ? *share_->whole : *this; }
  int number_in_whole(int partition) const { return share_ ? share_->own[partition] : partition; }

  // Whether this is a share whose other ranks do not run.
  bool stands_alone() const { return share_ && !share_->others_run; }

 private:
  std::vector<std::optional<Box>> known_domains() const;

  std::shared_ptr<const Share> share_;
  int dimensions_ = 3;
  std::int64_t cells_ = 0;
  std::vector<Partition> partitions_;
  std::vector<Level> levels_;
  std::vector<Point> ratios_;
  MeshOptions mesh_;
};

// Throws InputError unless 0 < extents, and the indices and the cell count are within the limits.
void require_valid(const Box& box, int dimensions, const Origin& origin);

// Throws InputError if `count` partitions are too many.
void require_partitions_within_limit(double count, const Origin& origin);

// Whether `box` can be refined by `ratio` and keep its indices within the limit.
bool can_refine(const Box& box, std::int64_t ratio);
bool can_refine(const Box& box, const Point& ratios);

// Why the boxes cannot be refined to the finest level, if they cannot.
std::optional<std::string> obstacle_to_refining(const Layout& layout);

// Why the levels cannot be coupled, if they cannot: that, or a box covers part of a coarse cell.
std::optional<std::string> obstacle_to_coupling(const Layout& layout);

// "box (0,0) to (7,7) (file:line)", for messages. A box from no file has its number there.
std::string name_box(const Layout& layout, int partition);

// "2", or "2 x 1" where the axes differ.
std::string ratio_text(const Layout& layout, int level);

}  // namespace partita
