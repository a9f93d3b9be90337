// A Halo's rounds and tables, for a caller that orders their launches itself.
#pragma once

#include "partita/halo.hpp"

namespace partita::detail {

struct HaloAccess {
  static HaloExchange& ghosts(const Halo& halo) { return halo.ghost_exchange(); }

  // Finest first.
  static std::vector<HaloExchange>& covered(const Halo& halo) { return halo.covered_exchanges(); }

  // Throws as Halo::fill does.
  template <class... Fields>
  static auto fields(const Halo& halo, const Fields&... given) {
    return halo.checked("fill", /*takes_means=*/true, given...);
  }

  static HaloExchange::Buffer& buffer(const Halo& halo, HaloExchange& exchange,
                                      std::int64_t bytes_per_cell) {
    return halo.buffer_for(exchange, bytes_per_cell);
  }
};

}  // namespace partita::detail
