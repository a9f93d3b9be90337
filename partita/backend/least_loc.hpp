// Kokkos' MinLoc, MaxLoc and MinMaxLoc keep whichever of two equal values they meet first, and that
// depends on the strategy. The library keeps the one with the lesser location.
#pragma once

#include "partita/backend/kokkos.hpp"

namespace partita::detail {

// A location that is a struct has no order of its own. Its last byte counts most, which puts
// {i, j, k} in the order of a loop.
template <class Index>
KOKKOS_FORCEINLINE_FUNCTION bool comes_before(const Index& one, const Index& other) {
  if constexpr (std::is_scalar_v<Index>) {
    return one < other;
  } else {
    const auto* left = reinterpret_cast<const volatile unsigned char*>(&one);
    const auto* right = reinterpret_cast<const volatile unsigned char*>(&other);
    int byte = sizeof(Index) - 1;
    while (byte > 0 && left[byte] == right[byte]) --byte;
    return left[byte] < right[byte];
  }
}

template <bool Max, class Scalar, class Index, class OtherScalar, class OtherIndex>
KOKKOS_FORCEINLINE_FUNCTION void keep_extremum(Scalar& value, Index& loc, OtherScalar& other,
                                               OtherIndex& other_loc) {
  if ((Max ? value < other : other < value) ||
      (other == value && comes_before<std::remove_const_t<OtherIndex>>(other_loc, loc))) {
    value = other;
    loc = other_loc;
  }
}

enum class Extrema { min, max, both };

template <class Base, Extrema Kept>
struct LeastLoc : Base {
  using reducer = LeastLoc;
  using value_type = typename Base::value_type;

  KOKKOS_FUNCTION explicit LeastLoc(const Base& base) : Base(base) {}

  KOKKOS_FUNCTION void join(value_type& to, const value_type& from) const { join_any(to, from); }
#if KOKKOS_VERSION < 30700
  KOKKOS_FUNCTION void join(volatile value_type& to, const volatile value_type& from) const {
    join_any(to, from);
  }
#endif

 private:
  template <class To, class From>
  KOKKOS_FORCEINLINE_FUNCTION static void join_any(To& to, From& from) {
    if constexpr (Kept == Extrema::both) {
      keep_extremum<false>(to.min_val, to.min_loc, from.min_val, from.min_loc);
      keep_extremum<true>(to.max_val, to.max_loc, from.max_val, from.max_loc);
    } else {
      keep_extremum<Kept == Extrema::max>(to.val, to.loc, from.val, from.loc);
    }
  }
};

// The reducer that the library uses in place of the user's.
template <class Reducer>
const Reducer& with_fixed_ties(const Reducer& reducer) {
  return reducer;
}
template <class... Types>
auto with_fixed_ties(const Kokkos::MinLoc<Types...>& reducer) {
  return LeastLoc<Kokkos::MinLoc<Types...>, Extrema::min>(reducer);
}
template <class... Types>
auto with_fixed_ties(const Kokkos::MaxLoc<Types...>& reducer) {
  return LeastLoc<Kokkos::MaxLoc<Types...>, Extrema::max>(reducer);
}
template <class... Types>
auto with_fixed_ties(const Kokkos::MinMaxLoc<Types...>& reducer) {
  return LeastLoc<Kokkos::MinMaxLoc<Types...>, Extrema::both>(reducer);
}

// The user's kernel would keep the first of equal values itself, so each call starts afresh.
template <class Kernel, class Reducer>
struct JoinEachCall {
  Kernel kernel;
  Reducer operation;

  template <class Box>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Box& b, int i, int j, int k,
                                              typename Reducer::value_type& value) const {
    typename Reducer::value_type own;
    operation.init(own);
    kernel(b, i, j, k, own);
    operation.join(value, own);
  }
};

// The kernel that goes with a reducer from with_fixed_ties.
template <class Kernel, class Reducer>
const Kernel& kernel_for(const Kernel& kernel, const Reducer& /*reducer*/) {
  return kernel;
}
template <class Kernel, class Base, Extrema Kept>
JoinEachCall<Kernel, LeastLoc<Base, Kept>> kernel_for(const Kernel& kernel,
                                                      const LeastLoc<Base, Kept>& reducer) {
  return {kernel, reducer};
}

}  // namespace partita::detail
