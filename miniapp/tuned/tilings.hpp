// The tilings that only hand-tuned bodies use: LineTiling for a flat array, and SegmentTiling or
// TeamIndexTiling for work that a team does together. The library has BoxTiling.
#pragma once

#include "miniapp/backend/kokkos.hpp"

namespace partita {

// Up to `Depth` cells of a 1-D array, `Lanes` apart.
template <int Depth, int Lanes = lanes>
struct StridedCells {
  std::int64_t first;
  int count;

  template <class Target, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void assign(const Target& target, const Value& value) const {
    std::decay_t<decltype(value(first))> values[Depth];
    // Repeating the last cell is cheaper than a branch around each load.
    PARTITA_UNROLL
    for (int n = 0; n < Depth; ++n) values[n] = value(first + lesser(n, count - 1) * Lanes);
    PARTITA_UNROLL
    for (int n = 0; n < Depth; ++n)
      if (n < count) target(first + n * Lanes) = values[n];
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Visit& visit) const {
    for (int n = 0; n < count; ++n) visit(first + n * Lanes);
  }
};

// The cells [first, last) of a 1-D array.
struct Span {
  std::int64_t first;
  std::int64_t last;

  template <class Target, class Value>
  KOKKOS_FORCEINLINE_FUNCTION void assign(const Target& target, const Value& value) const {
    PARTITA_VECTORISE
    for (std::int64_t i = first; i < last; ++i) target(i) = value(i);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Visit& visit) const {
    for (std::int64_t i = first; i < last; ++i) visit(i);
  }
};

// It takes the width of a warp, so that a host can test it.
template <int Depth, int Lanes = lanes>
class StridedTiling {
 public:
  static constexpr unsigned resident_threads = 2048;
  static constexpr int depth = Depth;

  StridedTiling() = default;
  StridedTiling(const Extents& extents, std::int64_t grain)
      : length_(extents.i), row_(Lanes * grain) {}

  std::int64_t items() const { return ceil_div(length_, row_) * Lanes; }
  Point grid() const { return {Lanes, items() / Lanes, 1}; }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(std::uint64_t item, const Visit& visit_cells) const {
    visit(item % Lanes, item / Lanes, 0, visit_cells);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(int lane, int row, int /*k*/,
                                         const Visit& visit_cells) const {
    const auto length = static_cast<std::int64_t>(length_);
    const auto row_cells = static_cast<int>(row_);
    const std::int64_t first = std::int64_t{row} * row_cells + lane;
    if (first >= length) return;
    const auto left = static_cast<unsigned>(lesser<std::int64_t>(length - first, row_cells));
    visit_cells(StridedCells<Depth, Lanes>{first, static_cast<int>((left + Lanes - 1) / Lanes)});
  }

 private:
  // In one word, so that a triad's piece is two 16-byte loads.
  std::uint64_t length_ : 48;
  std::uint64_t row_ : 16;  // the cells of `lanes` items
};

// Spans of equal length that start on a cache line.
class SpanTiling {
 public:
  static constexpr unsigned resident_threads = 1024;
  static constexpr int depth = 0;
  static constexpr std::int64_t alignment = 64;

  SpanTiling() = default;
  SpanTiling(const Extents& extents, std::int64_t grain)
      : length_(extents.i), span_(ceil_div(even_part(length_, grain), alignment) * alignment) {}

  std::int64_t items() const { return ceil_div(length_, span_); }
  Point grid() const { return {1, items(), 1}; }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(std::int64_t item, const Visit& visit_cells) const {
    const std::int64_t first = item * span_;
    if (first < length_) visit_cells(Span{first, lesser(first + span_, length_)});
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(int /*i*/, int item, int /*k*/,
                                         const Visit& visit_cells) const {
    visit(item, visit_cells);
  }

 private:
  std::int64_t length_ = 0;
  std::int64_t span_ = alignment;
};

// `Depth` is the number of cells for a GPU thread, and the most that a case may ask for.
template <int Depth>
using LineTiling = std::conditional_t<on_gpu, StridedTiling<Depth>, SpanTiling>;

// One item for each index, for a body that divides the work in its own way.
class IndexTiling {
 public:
  static constexpr unsigned resident_threads = 1024;
  static constexpr int depth = 0;

  IndexTiling() = default;
  IndexTiling(const Extents& extents, std::int64_t /*grain*/) : count_(extents.i) {}

  std::int64_t items() const { return count_; }
  Point grid() const { return {count_, 1, 1}; }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(std::int64_t item, const Visit& visit_index) const {
    if (item < count_) visit_index(item);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(int item, int /*j*/, int /*k*/,
                                         const Visit& visit_index) const {
    visit(item, visit_index);
  }

 private:
  std::int64_t count_ = 0;
};

// The body is called with a team and an item of the `Items` tiling. It states its `default_team`,
// its default `team_segment` and `lone_segment`, and the scratch_bytes() that a segment needs.
template <class Items>
class TeamTiling : public Items {
 public:
  // A team's chunks are long, and it runs slower if it prefetches the table.
  static constexpr bool has_long_chunks = true;

  using Items::Items;

  template <class Team, class Body>
  KOKKOS_FORCEINLINE_FUNCTION void visit_in(const Team& team, std::int64_t item,
                                            const Body& body) const {
    Items::visit(item, [&](const auto& part) { body(team, part); });
  }

  // Under RangePolicy the team is a single thread, whose scratch is a private array.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void visit(std::int64_t item, const Body& body) const {
    alignas(scratch_alignment) std::uint8_t scratch[Body::scratch_bytes(Body::lone_segment) + 1];
    visit_in(SingleThread(scratch), item, body);
  }
};

using SegmentTiling = TeamTiling<SpanTiling>;
using TeamIndexTiling = TeamTiling<IndexTiling>;

template <class Tiling>
constexpr bool is_box_tiling = std::is_same_v<Tiling, BlockTiling>;

template <int Depth, unsigned ResidentThreads>
constexpr bool is_box_tiling<ColumnTiling<Depth, ResidentThreads>> = true;

template <class Body>
constexpr bool has_segments = std::is_same_v<typename Body::Tiling, SegmentTiling>;

template <class Body>
constexpr bool needs_team =
    has_segments<Body> || std::is_same_v<typename Body::Tiling, TeamIndexTiling>;

// A GPU reserves a private array for every thread that it could run.
template <class Body>
constexpr bool fits_a_lone_thread() {
  if constexpr (needs_team<Body>) return !on_gpu || Body::scratch_bytes(Body::lone_segment) <= 1024;
  return true;
}

}  // namespace partita
