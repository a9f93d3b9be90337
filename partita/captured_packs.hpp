// What a kernel reads and writes, for a graph of tasks. See docs/tasks.md.
#pragma once

#include "partita/chain.hpp"
#include "partita/pack.hpp"

namespace partita {

// The id() of each pack. One may be listed several times, and one that is written may be read too.
// Two packs of the same Views have different ids. A flux register that a chain records in is listed
// under `read`, by a number that no pack has.
struct CapturedPacks {
  std::vector<std::uint64_t> read;
  std::vector<std::uint64_t> written;
};

namespace detail {

inline CapturedPacks packs_among(const Captures& captures, bool writes_only_outputs) {
  CapturedPacks found;
  for (const SharedPack& pack : captures.packs)
    (writes_only_outputs || pack->is_const ? found.read : found.written).push_back(pack->number);
  for (const SharedPack& pack : captures.outputs) found.written.push_back(pack->number);
  return found;
}

}  // namespace detail

// A kernel could write any pack that it captures, unless that holds Views of const values.
template <class Kernel>
CapturedPacks captured_packs(const Kernel& kernel) {
  return detail::packs_among(detail::Captures::of(kernel), /*writes_only_outputs=*/false);
}

// A chain writes only through as_output().
template <class... Links>
CapturedPacks captured_packs(const detail::Chain<Links...>& chain) {
  return detail::packs_among(detail::Captures::of(chain), /*writes_only_outputs=*/true);
}

}  // namespace partita
