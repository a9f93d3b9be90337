#pragma once

#include "miniapp/input/catalogue.hpp"

namespace partita {

// Each workload's and strategy's options. They are found by watching what its reader asks for, so
// they cannot differ from what a case may hold.
std::string describe_options(const Catalogue& catalogue);

}  // namespace partita
