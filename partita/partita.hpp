// Partita's library: one launch for a Kokkos kernel over many boxes, and one for their ghost cells.
// See docs/library.md, docs/chains.md, docs/halo.md and docs/levels.md.
// What is in namespace partita::detail may change in any release.
#pragma once

#include "partita/captured_packs.hpp"
#include "partita/chain.hpp"
#include "partita/chain_tasks.hpp"
#include "partita/compare.hpp"
#include "partita/each_component.hpp"
#include "partita/exchange_tasks.hpp"
#include "partita/flux_register.hpp"
#include "partita/graph.hpp"
#include "partita/halo.hpp"
#include "partita/independent.hpp"
#include "partita/kernel_tasks.hpp"
#include "partita/pack.hpp"
#include "partita/parallel_for.hpp"
#include "partita/parallel_reduce.hpp"
#include "partita/plan.hpp"
#include "partita/reduction_tasks.hpp"
#include "partita/remap.hpp"
#include "partitions/adapt.hpp"
#include "partitions/space_filling_curve.hpp"
