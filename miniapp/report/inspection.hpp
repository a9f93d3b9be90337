#pragma once

#include <ostream>

#include "miniapp/measure/inspection.hpp"

namespace partita {

void write_text(std::ostream& out, const Inspection& inspection);
void write_json(std::ostream& out, const Inspection& inspection);

}  // namespace partita
