#pragma once

#include "partitions/layout.hpp"

namespace partita {

// The next mesh of leaves, in Z-order. `mesh` has equal blocks with ratio 2 that tile its domain,
// and each has a flag. One with +1 splits, and siblings merge if all have -1. More split, or stay,
// until no two that touch differ by over one level. Throws std::invalid_argument, naming the cause,
// for any other mesh or flags.
Layout adapt(const Layout& mesh, const std::vector<int>& flags,
             const std::array<bool, 3>& periodic = {});

}  // namespace partita
