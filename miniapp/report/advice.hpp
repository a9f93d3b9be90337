// What `partita advise` writes.
#pragma once

#include <ostream>

#include "miniapp/advise/sweep.hpp"

namespace partita {

void write_text(std::ostream& out, const Sweep& sweep);
void write_json(std::ostream& out, const Sweep& sweep);

}  // namespace partita
