// The built-in workloads and their options. docs/workloads.md says what each computes.
#pragma once

#include "miniapp/workloads/euler/options.hpp"
#include "miniapp/workloads/fusion_study.hpp"
#include "miniapp/workloads/spread/particles.hpp"
#include "miniapp/workloads/stencil/options.hpp"
#include "miniapp/workloads/step/description.hpp"
#include "miniapp/workloads/workload.hpp"

namespace partita {

struct TriadOptions {
  enum class Indexing { flat, rows, cells };  // of the tuned kernel

  Indexing indexing = Indexing::flat;
  std::vector<FusionVariant> study;
};

struct SieveOptions {
  std::uint64_t from;
  std::uint64_t to;
  std::optional<std::string> list;  // a file for the primes
};

struct AverageOptions {
  bool staged;
  int unroll;
  bool vector_loads;
};

WorkloadRecipe triad_recipe(const TriadOptions& options);
WorkloadRecipe stencil_recipe(const StencilOptions& options);
WorkloadRecipe euler_recipe(const euler::Options& options);
WorkloadRecipe step_recipe(const step::Description& given);
WorkloadRecipe sieve_recipe(const SieveOptions& options);
WorkloadRecipe average_recipe(const AverageOptions& options);
WorkloadRecipe spread_recipe(const spread::Options& options);

}  // namespace partita
