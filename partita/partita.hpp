// Partita's library: one launch for a Kokkos kernel over many boxes. See docs/library.md.
// What is in namespace partita::detail may change in any release.
#pragma once

#include "partita/compare.hpp"
#include "partita/each_component.hpp"
#include "partita/graph.hpp"
#include "partita/pack.hpp"
#include "partita/parallel_for.hpp"
#include "partita/parallel_reduce.hpp"
#include "partita/plan.hpp"
