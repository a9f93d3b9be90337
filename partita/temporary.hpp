#pragma once

#include "partita/chain/temporary_place.hpp"

namespace partita {

// Values that one kernel of a chain computes and later ones read, as `w[b](i, j, k, c)`. It holds
// no data, and has no contents outside its chain.
template <class T>
class Temporary {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T> && alignof(T) <= 16,
                "partita::Temporary needs values that are trivially copyable, not const, and "
                "aligned to 16 bytes at most");

 public:
  using value_type = T;

  // A temporary in one box or tile.
  class view_type {
   public:
    using value_type = T;

    KOKKOS_FORCEINLINE_FUNCTION view_type(const Temporary& temporary, const Tile& tile)
        : temporary_(temporary), tile_(tile) {}

    KOKKOS_FORCEINLINE_FUNCTION T& operator()(int i, int j, int k, int c = 0) const {
      using detail::swapped_axis;
      const int index[3]{i, j, k};
      return in_loop(index[swapped_axis(0)], index[swapped_axis(1)], index[swapped_axis(2)], c);
    }

    // For the library, whose axes are in the loop's order.
    KOKKOS_FORCEINLINE_FUNCTION T& in_loop(int i, int j, int k, int c) const {
      temporary_.check(tile_, i, j, k, c);
      const detail::TemporaryPlace& place = temporary_.any_.place;
      if (tile_.keeping_ == detail::Keeping::stored) {
        const detail::StoredBox& box = detail::in_global_memory(place.boxes)[tile_.box_];
        T* const values = reinterpret_cast<T*>(place.values) + static_cast<std::int64_t>(box.first);
        return detail::values_in_global_memory(values)[box.offset(i, j, k, c)];
      }
      if (tile_.keeping_ == detail::Keeping::in_place) {
        const int* const strides = tile_.strides_;
        return reinterpret_cast<T*>(
            tile_.rings_)[i + std::ptrdiff_t{j} * strides[0] + std::ptrdiff_t{k} * strides[1] +
                          std::ptrdiff_t{c} * strides[2]];
      }
      if (tile_.keeping_ == detail::Keeping::shared_rings)
        return reinterpret_cast<T*>(place.ring.at(tile_, i, j, k))[c];
      T* const row = reinterpret_cast<T*>(place.ring.at(tile_, tile_.origin_[0], j, k));
      return row[std::ptrdiff_t{i} - tile_.origin_[0] +
                 std::ptrdiff_t{c} * detail::host_ring_pitch];
    }

   private:
    const Temporary& temporary_;
    mutable Tile tile_;  // for the reason that BoxView gives
  };

  // The same, for helpers that index their arrays the other way round.
  struct ckji_type {
    using value_type = T;

    view_type values;

    KOKKOS_FORCEINLINE_FUNCTION T& operator()(int c, int k, int j, int i) const {
      return values(i, j, k, c);
    }
    KOKKOS_FORCEINLINE_FUNCTION T& operator()(int k, int j, int i) const { return values(i, j, k); }
  };

  // Likewise for one array of all boxes. It holds one box, so it ignores the first index.
  struct bckji_type {
    using value_type = T;

    ckji_type values;

    template <class... Index>
    KOKKOS_FORCEINLINE_FUNCTION T& operator()(int /*b*/, Index... index) const {
      return values(index...);
    }
  };

  // The label is for messages. Throws std::invalid_argument unless there is a component.
  Temporary(const std::string& label, int components, const Over& over)
      : any_(label, sizeof(T), components, over.in_order(detail::loop_order)) {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    const std::string text = "partita: the temporary '" +
                             std::string(any_.facts.label).substr(0, 40) +
                             "' does not reach this offset or component";
    text.copy(out_of_reach_, sizeof(out_of_reach_) - 1);
#endif
  }
  Temporary(int components, const Over& over) : Temporary("", components, over) {}

  KOKKOS_FORCEINLINE_FUNCTION int components() const { return any_.facts.components; }

  KOKKOS_FORCEINLINE_FUNCTION view_type operator[](const Tile& tile) const { return {*this, tile}; }

  KOKKOS_FORCEINLINE_FUNCTION ckji_type as_ckji(const Tile& tile) const { return {(*this)[tile]}; }
  KOKKOS_FORCEINLINE_FUNCTION bckji_type as_bckji(const Tile& tile) const {
    return {as_ckji(tile)};
  }

  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  KOKKOS_FUNCTION view_type operator[](Number /*box*/) const {
    static_assert(!std::is_arithmetic_v<Number>,
                  "a partita::Temporary has values only in its chain, whose kernels index it with "
                  "their partita::Tile");
    return {*this, {}};
  }

  const detail::AnyTemporary& untyped() const { return any_; }

 private:
  // The offset counts, and not the index, so that a mistake shows in every cell and under every
  // strategy.
  KOKKOS_FORCEINLINE_FUNCTION void check([[maybe_unused]] const Tile& tile, [[maybe_unused]] int i,
                                         [[maybe_unused]] int j, [[maybe_unused]] int k,
                                         [[maybe_unused]] int c) const {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    const int index[3]{i, j, k};
    if (any_.place.boxes == nullptr && any_.place.ring.planes == 0)
      Kokkos::abort("partita: a chain's kernels must capture their temporaries by value");
    bool reaches = c >= 0 && c < components();
    for (int axis = 0; axis < 3; ++axis) {
      const int offset = index[axis] - tile.index_[axis];
      reaches = reaches && tile.reach_.below[axis] - offset <= any_.place.reach.below[axis] &&
                tile.reach_.above[axis] + offset <= any_.place.reach.above[axis];
    }
    if (!reaches) Kokkos::abort(out_of_reach_);
#endif
  }

  detail::AnyTemporary any_;
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
  char out_of_reach_[112]{};
#endif
};

}  // namespace partita
