// Several reducers of one parallel_reduce, as one reducer whose value holds all of theirs.
#pragma once

#include "partita/backend/instance.hpp"
#include "partita/launch/reduce.hpp"
#include "partita/support/tuple.hpp"

namespace partita::detail {

// An aggregate, since Kokkos copies a reduction's values as bytes.
template <class First, class... Rest>
struct Values {
  First first;
  Values<Rest...> rest;
};

template <class Last>
struct Values<Last> {
  Last first;
};

template <class... Types>
constexpr bool joins_in_any_order<Values<Types...>> = (joins_in_any_order<Types> && ...);

template <int Number, class All>
KOKKOS_FORCEINLINE_FUNCTION auto& value_at(All& values) {
  if constexpr (Number == 0)
    return values.first;
  else
    return value_at<Number - 1>(values.rest);
}

template <class... Reducers>
class SeveralReducers {
 public:
  using reducer = SeveralReducers;
  using value_type = Values<typename Reducers::value_type...>;
  using result_view_type = Kokkos::View<value_type, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

  explicit SeveralReducers(value_type& result, const Reducers&... reducers)
      : reducers_(reducers...), result_(&result) {}

  KOKKOS_FUNCTION void init(value_type& values) const {
    reducers_.for_each([&](auto n, const auto& one) { one.init(value_at<n.value>(values)); });
  }
  KOKKOS_FUNCTION void join(value_type& to, const value_type& from) const { join_any(to, from); }
#if KOKKOS_VERSION < 30700
  KOKKOS_FUNCTION void join(volatile value_type& to, const volatile value_type& from) const {
    join_any(to, from);
  }
#endif

  KOKKOS_FUNCTION value_type& reference() const { return *result_; }
  KOKKOS_FUNCTION result_view_type view() const { return result_view_type(result_); }
  KOKKOS_FUNCTION bool references_scalar() const { return true; }

  // Once the reduction has ended, gives each reducer its result.
  void hand_out(const Space& space) const {
    hand_out(space, std::index_sequence_for<Reducers...>());
  }

 private:
  template <class To, class From>
  KOKKOS_FORCEINLINE_FUNCTION void join_any(To& to, From& from) const {
    reducers_.for_each(
        [&](auto n, const auto& one) { one.join(value_at<n.value>(to), value_at<n.value>(from)); });
  }

  template <std::size_t... Number>
  void hand_out(const Space& space, std::index_sequence<Number...> /*numbers*/) const {
    (store(space, reducers_.template get<Number>(), value_at<Number>(*result_)), ...);
  }

  template <class Reducer>
  static void store(const Space& space, const Reducer& reducer,
                    const typename Reducer::value_type& joined) {
    const auto value = finished(reducer, joined);
    using Memory = typename Reducer::result_view_type::memory_space;
    if constexpr (Kokkos::SpaceAccessibility<Kokkos::HostSpace, Memory>::accessible) {
      reducer.reference() = value;
    } else {
      copy_bytes(space, reinterpret_cast<std::byte*>(reducer.view().data()),
                 reinterpret_cast<const std::byte*>(&value), sizeof(value));
      fence(space);
    }
  }

  Tuple<Reducers...> reducers_;
  value_type* result_;
};

template <class Reducer>
constexpr bool fixes_ties = false;
template <class Base, Extrema Kept>
constexpr bool fixes_ties<LeastLoc<Base, Kept>> = true;

// Hands a kernel the values one by one.
template <class Kernel, class... Types>
struct WithSeveralValues {
  Kernel kernel;

  template <class Box>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Box& b, int i, int j, int k,
                                              Values<Types...>& values) const {
    call(std::index_sequence_for<Types...>(), values, b, i, j, k);
  }

  template <class Box>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Box& b, int i, int j, int k, int c,
                                              Values<Types...>& values) const {
    call(std::index_sequence_for<Types...>(), values, b, i, j, k, c);
  }

  template <std::size_t... Number, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION void call(std::index_sequence<Number...> /*numbers*/,
                                        Values<Types...>& values, const Indices&... indices) const {
    static_assert(std::is_invocable_v<const Kernel&, const Indices&..., Types&...>,
                  "a reduction with several results takes a value for each, in their order");
    kernel(indices..., value_at<Number>(values)...);
  }
};

// The kernel that goes with several reducers.
template <class Kernel, class... Reducers>
auto kernel_for_several(const Kernel& kernel, const SeveralReducers<Reducers...>& all) {
  const auto whole = inside_marks(kernel, [](const auto& plain) {
    return WithSeveralValues<std::decay_t<decltype(plain)>, typename Reducers::value_type...>{
        plain};
  });
  if constexpr ((fixes_ties<Reducers> || ...))
    return JoinEachCall<std::decay_t<decltype(whole)>, SeveralReducers<Reducers...>>{whole, all};
  else
    return whole;
}

}  // namespace partita::detail
