// The physical bounds of a deck's mesh, which KHARMA and Phoebus work out for themselves.
#pragma once

#include "partitions/readers/deck_dialect.hpp"

namespace partita::detail {

// Regions often end exactly on a face, so each code's order of operations is kept.
DeckAxis bounds_along(int axis, std::int64_t cells, Deck& deck, const DeckDialect& dialect);

}  // namespace partita::detail
