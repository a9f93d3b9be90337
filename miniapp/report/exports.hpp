// A case's layout and graph, in forms that other programs, or Partita itself, read.
#pragma once

#include <ostream>

#include "miniapp/measure/inspection.hpp"

namespace partita {

void write_boxes(std::ostream& out, const Inspection& inspection);
// With every box listed, for a file in `folder`.
void write_case(std::ostream& out, const Inspection& inspection,
                const std::filesystem::path& folder);
void write_dot(std::ostream& out, const GraphInspection& inspection);

}  // namespace partita
