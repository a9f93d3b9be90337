// What `compare` is made of, for a program that times launches itself, as the mini-app does. It
// needs no Kokkos. <partita/partita.hpp> leaves it out. See docs/tasks.md.
#pragma once

#include "partita/compare/sampling.hpp"
#include "partita/compare/statistics.hpp"
#include "partita/compare/verdict.hpp"
#include "partita/launch/policy.hpp"
#include "partita/support/stopwatch.hpp"
#include "partita/support/text.hpp"

namespace partita {

// The strategies of a plan: launch/policy.hpp.
using detail::is_usual_single_launch, detail::policies_of, detail::too_much_padding;
using detail::name_of, detail::Pattern, detail::PatternAndPolicy, detail::Policy,
    detail::policy_names;

// Taking samples: compare/sampling.hpp.
using detail::automatic_rounds, detail::most_rounds, detail::most_seconds_to_settle;
using detail::find_pace, detail::Pace, detail::Rounds, detail::sample_seconds, detail::SampleLength,
    detail::Stopwatch;

// Judging them: compare/statistics.hpp.
using detail::about_as_fast, detail::clearly_faster, detail::inconclusive, detail::is_clear_gain;
using detail::Interval, detail::median_interval, detail::median_of, detail::paired_speedup;

// Saying what was found: compare/verdict.hpp and support/text.hpp.
using detail::as_seconds, detail::percent, detail::scaled, detail::three_digits, detail::tile_text;
using detail::CloseRivals, detail::gain_over, detail::headline, detail::spread_text, detail::Timed;
using detail::print_paragraph, detail::print_table, detail::TableRow;

}  // namespace partita
