#pragma once

#include "partita/each_component.hpp"

namespace partita {

namespace detail {

template <class Kernel>
struct Independent {
  Kernel kernel;

  template <class... Arguments,
            class = std::enable_if_t<std::is_invocable_v<const Kernel&, Arguments&...>>>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Arguments&&... arguments) const {
    kernel(arguments...);
  }
};

template <class Kernel>
constexpr bool is_independent = false;
template <class Kernel>
constexpr bool is_independent<Independent<Kernel>> = true;
template <class Kernel>
constexpr bool is_independent<EachComponent<Kernel>> = is_independent<Kernel>;

}  // namespace detail

// Promises that no call of `kernel` touches what another call writes, not even through an atomic or
// a ScatterView. A host then vectorises it without having to prove that.
template <class Kernel>
detail::Independent<Kernel> independent(const Kernel& kernel) {
  return {kernel};
}

template <class Kernel>
auto independent(const detail::EachComponent<Kernel>& each) {
  return each_component(each.components, independent(each.kernel));
}

namespace detail {

// wrap(kernel), under the marks that the kernel has.
template <class Kernel, class Wrap>
auto inside_marks(const Kernel& kernel, const Wrap& wrap) {
  return wrap(kernel);
}
template <class Kernel, class Wrap>
auto inside_marks(const Independent<Kernel>& marked, const Wrap& wrap) {
  return independent(inside_marks(marked.kernel, wrap));
}
template <class Kernel, class Wrap>
auto inside_marks(const EachComponent<Kernel>& each, const Wrap& wrap) {
  return each_component(each.components, inside_marks(each.kernel, wrap));
}

}  // namespace detail

}  // namespace partita
