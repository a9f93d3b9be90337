#pragma once

#include "partita/backend/kokkos.hpp"

namespace partita::detail {

// A tuple that a GPU can go through. Each element is copied once, in order.
template <class... Elements>
struct Tuple {
  template <int Number = 0, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Visit& /*visit*/) const {}

  template <class Visit>
  void on_host(const Visit& /*visit*/) const {}

  template <class Use, class... Earlier>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Use& use, const Earlier&... earlier) const {
    use(earlier...);
  }
};

template <class First, class... Rest>
struct Tuple<First, Rest...> {
  First first;
  Tuple<Rest...> rest;

  explicit Tuple(const First& first, const Rest&... rest) : first(first), rest{rest...} {}

  // visit(number, element), where the number is an integral_constant.
  template <int Number = 0, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const Visit& visit) const {
    visit(std::integral_constant<int, Number>(), first);
    rest.template for_each<Number + 1>(visit);
  }

  // visit(element), which a GPU need not be able to call.
  template <class Visit>
  void on_host(const Visit& visit) const {
    visit(first);
    rest.on_host(visit);
  }

  // use(elements...)
  template <class Use, class... Earlier>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Use& use, const Earlier&... earlier) const {
    rest.apply(use, earlier..., first);
  }

  template <int Number>
  const auto& get() const {
    if constexpr (Number == 0)
      return first;
    else
      return rest.template get<Number - 1>();
  }
};

}  // namespace partita::detail
