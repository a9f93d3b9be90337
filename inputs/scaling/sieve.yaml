# A compute-bound case for strong scaling over threads or ranks.
layout:
  parts: {cells: 1e6, count: 1000, sizes: random}
workloads:
  sieve: {to: 1e10}
strategies: [fused]
policies: [team]
measure: {samples: 6}
