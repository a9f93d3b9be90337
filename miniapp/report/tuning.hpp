#pragma once

#include <filesystem>
#include <ostream>

#include "miniapp/measure/tuning.hpp"

namespace partita {

void write_text(std::ostream& out, const Tuning& tuning);
void write_json(std::ostream& out, const Tuning& tuning);

// The case, cut down to the winners, for a file in `folder`.
void write_tuned_case(std::ostream& out, const Tuning& tuning, const std::filesystem::path& folder);

}  // namespace partita
