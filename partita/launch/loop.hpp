// A parallel_for under each strategy. `emit(policy, functor)` launches it, or records it.
#pragma once

#include "partita/launch/cell_kernel.hpp"
#include "partita/launch/patterns.hpp"
#include "partita/launch/plan_tables.hpp"

namespace partita::detail {

// A program that defines PARTITA_ONLY_FUSED compiles each kernel once, for the chunk table.
#ifdef PARTITA_ONLY_FUSED
constexpr bool compiles_patterns = false;
#else
constexpr bool compiles_patterns = true;
#endif

[[noreturn]] inline void refuse_pattern(const PlanTables& plan) {
  throw std::invalid_argument(
      "partita: this program defines PARTITA_ONLY_FUSED, so it cannot launch under '" +
      plan.strategy.name() + "'; build it without that to use or compare other strategies");
}

template <class Kernel>
void require_cell_kernel() {
  static_assert(std::is_invocable_v<const Kernel&, int, int, int, int>,
                "a Partita kernel takes (int b, int i, int j, int k), and is const; wrap one that "
                "takes a component too in partita::each_component, and one that takes a Tile in "
                "partita::chain");
}

template <class Kernel, class Emit>
void emit_each_box(const Space& space, const PlanTables& plan, int first, int end,
                   const Kernel& kernel, const Emit& emit) {
  for (int b = first; b < end; ++b)
    emit_box(space, plan.strategy.policy, plan.number_of(b), plan.boxes[b], kernel, emit);
}

// A usual pattern, for boxes [first, end). Calls emit_one with a pattern that is always one launch,
// or else emit_several with each launch. A reduction has to tell the two apart.
template <class Kernel, class EmitOne, class EmitSeveral>
void emit_pattern(const Space& space, const PlanTables& plan, int first, int end,
                  const Kernel& kernel, const EmitOne& emit_one, const EmitSeveral& emit_several) {
  if (plan.strategy.launches_each_box())
    return emit_each_box(space, plan, first, end, kernel, emit_several);
  const AllBoxes<Kernel> all{kernel, plan.device_boxes.data(), plan.numbers()};
  if (plan.strategy.pattern == Pattern::team_per_box)
    emit_one(Teams(space, end - first, Kokkos::AUTO), TeamPerBox<Kernel>{all, first});
  else if (plan.strategy.pattern == Pattern::team_per_row)
    emit_one(Teams(space, plan.rows_before[end] - plan.rows_before[first], Kokkos::AUTO),
             TeamPerRow<Kernel>{all, plan.box_of_row.data(), plan.first_row.data(),
                                plan.rows_before[first]});
  else if (plan.strategy.policy == Policy::range)
    emit_one(IntRange(space, first * plan.padded.cells(), end * plan.padded.cells()),
             PaddedRange<Kernel>{all, plan.padded.cells()});
  else
    emit_padded_mdrange(space, first, end, plan.padded, all, emit_several);
}

template <class Kernel, class Emit>
void emit_chunks(const Space& space, const PlanTables& plan, const ChunkRange& chunks,
                 const Kernel& kernel, const Emit& emit) {
  with_fused_source(space, chunks, CellPieces<Kernel>{kernel, plan.tilings.data(), plan.numbers()},
                    [&](const auto& source) { emit_range(space, source, emit); });
}

// The launches of entries [first, end), on one instance.
template <class Kernel, class Emit>
void emit_launches(const Space& space, const PlanTables& plan, int first, int end,
                   const Kernel& kernel, const Emit& emit) {
  if (!plan.has_cells(first, end)) return;
  if (plan.uses_chunks())
    emit_chunks(space, plan, plan.chunks.of_pieces(first, end), kernel, emit);
  else if constexpr (compiles_patterns)
    emit_pattern(space, plan, first, end, kernel, emit, emit);
  else
    refuse_pattern(plan);
}

template <class Kernel, class Emit>
void emit_launches(const Space& space, const PlanTables& plan, const Kernel& kernel,
                   const Emit& emit) {
  emit_launches(space, plan, 0, plan.box_count(), kernel, emit);
}

template <class Kernel>
void launch_on_streams(const std::string& label, const PlanTables& plan, const Kernel& kernel) {
  InstanceSet& streams = *plan.streams;
  streams.start_after_main();
  for (int b = 0; b < plan.box_count(); ++b)
    emit_each_box(streams[b % streams.size()].space, plan, b, b + 1, kernel, LaunchFor{label});
  streams.join_main();
}

// A host's tile follows the box, so with a launch for each box this is the largest box's.
template <class Kernel>
ChosenShape chosen_shape(const PlanTables& plan, const Kernel& kernel) {
  ChosenShape shape;
  const NoteShape note{shape};
  if (plan.strategy.launches_each_box())
    emit_box(plan.space, plan.strategy.policy, 0, largest_box(plan.boxes), kernel, note);
  else if (plan.cells > 0 && !plan.uses_chunks())
    emit_pattern(plan.space, plan, 0, plan.box_count(), kernel, note, note);
  return shape;
}

}  // namespace partita::detail
