// What a comparison found, for someone who has read no manual.
#pragma once

#include "miniapp/measure/results.hpp"

namespace partita {

// One of the usual ways to launch, as in "a team of threads for each box".
std::string in_words(PatternAndPolicy usual);

// At most two sentences. They recommend only what a user can link.
std::string plain_verdict(const Comparison& comparison);

// One sentence for a whole run.
std::string what_to_try_next(const std::vector<Comparison>& comparisons, const Layout& layout);

}  // namespace partita
