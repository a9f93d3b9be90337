// Who works on one segment: a Kokkos team with its scratch memory or, under RangePolicy, a single
// thread with a private array. A body is written once for both.
#pragma once

#include "partita/backend/kokkos.hpp"

namespace partita::detail {

constexpr std::size_t scratch_alignment = 64;

template <class Member>
class ScratchTeam {
 public:
  static constexpr bool shares_scratch = true;

  KOKKOS_FUNCTION ScratchTeam(const Member& team, int scratch_bytes)
      : team_(team),
        scratch_(team.team_scratch(int{scratch_level})
                     .get_shmem_aligned(scratch_bytes, scratch_alignment)) {}

  KOKKOS_FUNCTION int rank() const { return team_.team_rank(); }
  KOKKOS_FUNCTION int size() const { return team_.team_size(); }
  KOKKOS_FUNCTION void barrier() const { team_.team_barrier(); }
  KOKKOS_FUNCTION void* scratch() const { return scratch_; }

  // Every member gets the sum of all members' values.
  template <class T>
  KOKKOS_FUNCTION T sum(T value) const {
    team_.team_reduce(Kokkos::Sum<T>(value));
    return value;
  }

  // The sum of the values of the members before this one.
  template <class T>
  KOKKOS_FUNCTION T sum_before(T value) const {
    return team_.team_scan(value);
  }

 private:
  const Member& team_;
  void* scratch_;
};

class SingleThread {
 public:
  static constexpr bool shares_scratch = false;

  KOKKOS_FUNCTION explicit SingleThread(void* scratch) : scratch_(scratch) {}

  KOKKOS_FUNCTION static int rank() { return 0; }
  KOKKOS_FUNCTION static int size() { return 1; }
  KOKKOS_FUNCTION static void barrier() {}
  KOKKOS_FUNCTION void* scratch() const { return scratch_; }

  template <class T>
  KOKKOS_FUNCTION static T sum(T value) {
    return value;
  }

  template <class T>
  KOKKOS_FUNCTION static T sum_before(T /*value*/) {
    return 0;
  }

 private:
  void* scratch_;
};

}  // namespace partita::detail
