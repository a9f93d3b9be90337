// A step's kernels as one kernel. See docs/chains.md.
#pragma once

#include "partita/chain/links.hpp"

namespace partita {

// compute(w, kernel), or compute(lo, hi, kernel) for several temporaries of one Over. The kernel
// takes (Tile b, int i, int j, int k) and writes the temporaries at that index. It may be called
// more than once there, and must have no other effect.
template <class T, class Kernel>
auto compute(const Temporary<T>& temporary, const Kernel& kernel) {
  return detail::Compute<detail::InLoopOrder<Kernel>, 1>{detail::in_loop_order(kernel),
                                                         {temporary.untyped().facts}};
}

template <class T, class Second, class Next, class... Rest>
auto compute(const Temporary<T>& first, const Temporary<Second>& second, const Next& next,
             const Rest&... rest) {
  return partita::compute(second, next, rest...).with_first(first.untyped().facts);
}

// Any number of computes, and then a last kernel that takes a Tile too, and may write or reduce.
// It means a launch for each, but the `fused` strategy runs it in one, tile by tile.
template <class... Links>
auto chain(const Links&... links) {
  detail::Chain<Links...> given{detail::Tuple<Links...>(links...)};
  if constexpr (detail::fastest_axis == 0)
    return given;
  else
    return given.with_last([](const auto& last) { return detail::in_loop_order(last); });
}

// As a chain is a kernel, this marks its last one.
template <class... Links>
auto independent(const detail::Chain<Links...>& given) {
  return given.with_last([](const auto& last) { return partita::independent(last); });
}

}  // namespace partita
