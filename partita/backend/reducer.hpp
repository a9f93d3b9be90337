// What the library needs to know of Kokkos' reducers.
#pragma once

#include "partita/backend/kokkos.hpp"

namespace partita::detail {

template <template <class...> class Call, class Always, class... Types>
constexpr bool can_call = false;

template <template <class...> class Call, class... Types>
constexpr bool can_call<Call, std::void_t<Call<Types...>>, Types...> = true;

template <class T, class Value>
using InitCall = decltype(std::declval<const T&>().init(std::declval<Value&>()));
template <class T, class Value>
using JoinCall =
    decltype(std::declval<const T&>().join(std::declval<Value&>(), std::declval<Value&>()));
template <class T, class Value>
using FinalCall = decltype(std::declval<const T&>().final(std::declval<Value&>()));

// Whether Kokkos would take a functor as its own reducer.
template <class T, class Value>
constexpr bool has_own_reduction =
    can_call<InitCall, void, T, Value> || can_call<JoinCall, void, T, Value> ||
    can_call<FinalCall, void, T, Value>;

// What Kokkos does to a result before it stores it.
template <class Reducer, class Value>
KOKKOS_FUNCTION Value finished([[maybe_unused]] const Reducer& reducer, Value value) {
  if constexpr (can_call<FinalCall, void, Reducer, Value>) reducer.final(value);
  return value;
}

// Makes a partial result as `Reducer` would, in `*result`: in the device's memory or a kernel's
// own.
template <class Reducer>
class ReduceInto {
 public:
  using reducer = ReduceInto;
  using value_type = typename Reducer::value_type;
  using result_view_type = Kokkos::View<value_type, Space::memory_space, Kokkos::MemoryUnmanaged>;

  KOKKOS_FUNCTION ReduceInto(const Reducer& operation, value_type* result)
      : operation_(operation), result_(result) {}

  KOKKOS_FUNCTION void init(value_type& value) const { operation_.init(value); }
  KOKKOS_FUNCTION void join(value_type& to, const value_type& from) const {
    operation_.join(to, from);
  }
#if KOKKOS_VERSION < 30700
  KOKKOS_FUNCTION void join(volatile value_type& to, const volatile value_type& from) const {
    operation_.join(to, from);
  }
#endif

  KOKKOS_FUNCTION value_type& reference() const { return *result_; }
  KOKKOS_FUNCTION result_view_type view() const { return result_view_type(result_); }
  KOKKOS_FUNCTION bool references_scalar() const { return false; }

  ReduceInto moved_to(value_type* result) const { return {operation_, result}; }

 private:
  Reducer operation_;
  value_type* result_;
};

template <class Reducer>
ReduceInto<Reducer> reduce_into(const Reducer& operation, typename Reducer::value_type* result) {
  return {operation, result};
}

// Wrapping it again would compile each of its kernels twice.
template <class Reducer>
ReduceInto<Reducer> reduce_into(const ReduceInto<Reducer>& operation,
                                typename Reducer::value_type* result) {
  return operation.moved_to(result);
}

}  // namespace partita::detail
