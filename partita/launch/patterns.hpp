// The loops that Kokkos codes write over their boxes today. They have Kokkos' own defaults for
// tiles and teams. Each functor takes a reduction's value after its indices, if there is one.
#pragma once

#include "partita/launch/int_box.hpp"
#include "partita/launch/policy.hpp"

namespace partita::detail {

using IntRange = Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>;
using Teams = Kokkos::TeamPolicy<Space>;

// The first index runs fastest on every backend.
template <unsigned Rank>
using IntMDRange =
    Kokkos::MDRangePolicy<Space, Kokkos::Rank<Rank, Kokkos::Iterate::Left, Kokkos::Iterate::Left>,
                          Kokkos::IndexType<int>>;

// One box and its kernel.
template <class Kernel>
struct BoxAndKernel {
  const Kernel& kernel;
  int b;
  IntBox box;

  // The indices count from the box's corner.
  template <class... Value>
  KOKKOS_FORCEINLINE_FUNCTION void cell(int i, int j, int k, Value&... value) const {
    kernel(b, box.lo[0] + i, box.lo[1] + j, box.lo[2] + k, value...);
  }

  template <class... Value>
  KOKKOS_FORCEINLINE_FUNCTION void flat(int n, Value&... value) const {
    const int row = n / box.extent[0];
    cell(n % box.extent[0], row % box.extent[1], row / box.extent[1], value...);
  }

  // A team has one vector lane, so each thread may add to its own value.
  template <class... Value>
  KOKKOS_FORCEINLINE_FUNCTION void team_row(const Teams::member_type& team, int row,
                                            Value&... value) const {
    const int j = row % box.extent[1];
    const int k = row / box.extent[1];
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, box.extent[0]),
                         [&](int i) { cell(i, j, k, value...); });
  }
};

// What a launch for one box holds.
template <class Kernel>
struct OneBox {
  Kernel kernel;
  int b;
  IntBox box;

  KOKKOS_FORCEINLINE_FUNCTION BoxAndKernel<Kernel> own() const { return {kernel, b, box}; }
};

template <class Kernel>
struct RangeOverBox : OneBox<Kernel> {
  template <class... Value>
  PARTITA_INLINE_KERNEL void operator()(int n, Value&... value) const {
    this->own().flat(n, value...);
  }
};

template <class Kernel>
struct MDRangeOverBox : OneBox<Kernel> {
  template <class... Value>
  PARTITA_INLINE_KERNEL void operator()(int i, int j, int k, Value&... value) const {
    this->own().cell(i, j, k, value...);
  }
};

template <class Kernel>
struct TeamsOverBox : OneBox<Kernel> {
  template <class... Value>
  PARTITA_INLINE_KERNEL void operator()(const Teams::member_type& team, Value&... value) const {
    this->own().team_row(team, team.league_rank(), value...);
  }
};

template <class Kernel, class Emit>
void emit_box_range(const Space& space, int b, const IntBox& box, const Kernel& kernel,
                    const Emit& emit) {
  if (box.cells() > 0)
    emit(IntRange(space, 0, box.cells()), RangeOverBox<Kernel>{{kernel, b, box}});
}

inline bool is_one_mdrange(const IntBox& box) {
  return std::max(box.extent[1], box.extent[2]) <= most_mdrange_blocks;
}

// Calls emit(policy, functor) with the launch for box number b. An MDRange may take several.
template <class Kernel, class Emit>
void emit_box(const Space& space, Policy policy, int b, const IntBox& box, const Kernel& kernel,
              const Emit& emit) {
  if (policy == Policy::range) return emit_box_range(space, b, box, kernel, emit);
  if (box.cells() == 0) return;
  if (policy == Policy::team)
    return emit(Teams(space, box.rows(), Kokkos::AUTO), TeamsOverBox<Kernel>{{kernel, b, box}});
  using Indices = IntMDRange<3>::point_type;
  for (std::int64_t k = 0; k < box.extent[2]; k += most_mdrange_blocks) {
    for (std::int64_t j = 0; j < box.extent[1]; j += most_mdrange_blocks) {
      const Indices end{{box.extent[0],
                         lesser<std::int64_t>(j + most_mdrange_blocks, box.extent[1]),
                         lesser<std::int64_t>(k + most_mdrange_blocks, box.extent[2])}};
      emit(IntMDRange<3>(space, Indices{{0, j, k}}, end), MDRangeOverBox<Kernel>{{kernel, b, box}});
    }
  }
}

// What a launch for all boxes holds.
template <class Kernel>
struct AllBoxes {
  Kernel kernel;
  const IntBox* boxes;
  BoxNumbers numbers;

  KOKKOS_FORCEINLINE_FUNCTION BoxAndKernel<Kernel> at(int entry) const {
    return {kernel, numbers[entry], boxes[entry]};
  }
};

template <class Kernel>
struct PaddedRange : AllBoxes<Kernel> {
  int most_cells;

  template <class... Value>
  PARTITA_INLINE_KERNEL void operator()(int n, Value&... value) const {
    const BoxAndKernel<Kernel> one = this->at(n / most_cells);
    if (n % most_cells < one.box.cells()) one.flat(n % most_cells, value...);
  }
};

template <class Kernel>
struct PaddedMDRange : AllBoxes<Kernel> {
  template <class... Value>
  PARTITA_INLINE_KERNEL void operator()(int i, int j, int k, int b, Value&... value) const {
    const BoxAndKernel<Kernel> one = this->at(b);
    if (i < one.box.extent[0] && j < one.box.extent[1] && k < one.box.extent[2])
      one.cell(i, j, k, value...);
  }
};

template <class Kernel, class Emit>
void emit_padded_mdrange(const Space& space, int first_box, int end_box, const IntBox& largest,
                         const AllBoxes<Kernel>& all, const Emit& emit) {
  // The tiles along i and j share one axis of a GPU's grid.
  constexpr std::int64_t least_tile_length = 16;
  const Box padded = box_of_size({largest.extent[0], largest.extent[1], largest.extent[2]});
  const std::int64_t length = std::min(padded.extent(0), most_mdrange_blocks * least_tile_length);
  const std::int64_t rows =
      on_gpu ? most_mdrange_blocks / ceil_div(length, least_tile_length) : padded.extent(1);
  using Indices = IntMDRange<4>::point_type;
  for (const Box& part : chop(padded, {length, rows, most_mdrange_blocks})) {
    for (std::int64_t b = first_box; b < end_box; b += most_mdrange_blocks) {
      const Indices first{{part.lo[0], part.lo[1], part.lo[2], b}};
      const Indices end{{part.hi[0] + 1, part.hi[1] + 1, part.hi[2] + 1,
                         lesser<std::int64_t>(b + most_mdrange_blocks, end_box)}};
      emit(IntMDRange<4>(space, first, end), PaddedMDRange<Kernel>{all});
    }
  }
}

template <class Kernel>
struct TeamPerBox : AllBoxes<Kernel> {
  int first_team;

  template <class... Value>
  PARTITA_INLINE_KERNEL void operator()(const Teams::member_type& team, Value&... value) const {
    const BoxAndKernel<Kernel> one = this->at(first_team + team.league_rank());
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, one.box.cells()),
                         [&](int n) { one.flat(n, value...); });
  }
};

// Rows are numbered through all boxes, so that uneven ones need no padding.
template <class Kernel>
struct TeamPerRow : AllBoxes<Kernel> {
  const int* box_of_row;
  const int* first_row;  // of each box
  int first_team;

  template <class... Value>
  PARTITA_INLINE_KERNEL void operator()(const Teams::member_type& team, Value&... value) const {
    const int row = first_team + team.league_rank();
    const int b = box_of_row[row];
    this->at(b).team_row(team, row - first_row[b], value...);
  }
};

// The `emit` that notes the tile or team that Kokkos chooses for a launch.
struct NoteShape {
  ChosenShape& shape;

  template <class Functor, class... Properties>
  void operator()(const Kokkos::RangePolicy<Properties...>& /*policy*/,
                  const Functor& /*functor*/) const {}

  template <class Functor, class... Properties>
  void operator()(const Kokkos::MDRangePolicy<Properties...>& policy,
                  const Functor& /*functor*/) const {
    shape.tile = tile_of(policy);
  }

  template <class Functor>
  void operator()(Teams policy, const Functor& functor) const {
    shape.team = policy.team_size_recommended(functor, Kokkos::ParallelForTag());
  }
};

}  // namespace partita::detail
