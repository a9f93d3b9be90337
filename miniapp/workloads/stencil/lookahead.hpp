// What a host's sweep asks memory for while it computes, so that the two overlap.
//
// A large box asks for its own cells, a plane before it needs them. A small one is over too soon
// for that, and asks for the block whose update comes after the next. Where a box's exchange runs
// just before its update, the next box's exchange then finds its neighbour in cache too.
#pragma once

#include <cmath>

#include "miniapp/backend/kokkos.hpp"
#include "partita/tuned_kernels.hpp"

namespace partita {

constexpr int line_cells = 8;  // in a host's cache line

class Lookahead {
 public:
  static constexpr int tasks_ahead = 2;

  // Of a small box. One without ghost cells has no exchange to serve, so it does better to ask for
  // its own cells unless it is very small.
  static constexpr std::int64_t most_block_cells(bool has_ghosts) {
    return has_ghosts ? 1 << 14 : 1 << 10;
  }

  Lookahead() = default;

  // The sweep's nth cell asks for the result at `ahead` + n x `pace` from its first, and for the
  // value that lies `lead` cells beyond that.
  Lookahead(const Extents& extents, std::int64_t ahead, double pace, std::int64_t lead = 0)
      : ahead_(ahead),
        lead_(lead),
        pace_(static_cast<std::int64_t>(std::ldexp(pace, fraction_bits))),
        length_(static_cast<int>(extents.i)),
        rows_(static_cast<int>(extents.j)) {}

  std::int64_t distance() const { return ahead_; }

  // One pass over consecutive cells.
  struct Cursor {
    const double* from;
    const double* to;
    std::int64_t pace;
    std::int64_t wanted;
    std::int64_t asked;

    void advance(int cells) {
      wanted += cells * pace;
      for (; asked < wanted >> fraction_bits; asked += line_cells) {
        host_prefetch(from + asked);
        host_prefetch(to + asked);
      }
    }
  };

  Cursor start(const double* from, const double* to, int i, int j, int k) const {
    const std::int64_t wanted = (i + length_ * (j + std::int64_t{rows_} * k)) * pace_;
    return {from + ahead_ + lead_, to + ahead_, pace_, wanted, wanted >> fraction_bits};
  }

 private:
  static constexpr int fraction_bits = 12;

  std::int64_t ahead_ = 0;
  std::int64_t lead_ = 0;
  std::int64_t pace_ = 0;
  int length_ = 0;
  int rows_ = 0;
};

}  // namespace partita
