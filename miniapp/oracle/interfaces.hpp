// Tells an oracle, cell by cell, where a tile meets other levels.
#pragma once

#include "miniapp/oracle/canvases.hpp"

namespace partita {

class Interfaces {
 public:
  struct Cell {
    int rank;
    int partition;
    Point index;
    double share;  // the tile's cell's volume over this one's
  };

  // For a tile's cells and those beside them. By default all are on its own level.
  class Around {
   public:
    bool is_covered(const Point& cell) const {
      return !holders_.empty() && holder_of(cell) == finer_box;
    }

    // The cell that holds this one, if that is on a coarser level.
    std::optional<Cell> coarser_cell(const Point& cell) const;

   private:
    friend Interfaces;
    static constexpr int no_other_level = -1, finer_box = -2;

    int holder_of(const Point& cell) const { return holders_[offset_in(frame_, cell)]; }

    const Interfaces* all_ = nullptr;
    CanvasTile tile_{};
    Box frame_;
    std::vector<int> holders_;  // one of those two, or a coarser partition
  };

  Interfaces(const Layout& own, const Canvases& canvases) : own_(own), canvases_(canvases) {}

  Around around(const CanvasTile& tile) const;

 private:
  int holder_of(const Point& cell, int own_level, std::vector<int>& found) const;

  const Layout& own_;
  const Canvases& canvases_;
};

}  // namespace partita
