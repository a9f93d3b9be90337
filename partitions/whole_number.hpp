#pragma once

#include <optional>
#include <string_view>

namespace partita {

// Holds every int64 and uint64, and the product of an int64 with either.
__extension__ using Wide = __int128;

// Reads 42, -010, 1_000, 1e9 or 1.1e12 exactly; nothing if the text is not a whole number.
// Magnitudes beyond 10^30 come back as 10^30, which is outside every range we accept.
std::optional<Wide> parse_whole(std::string_view text);

}  // namespace partita
