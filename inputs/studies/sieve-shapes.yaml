# What the launch shape is worth to the sieve on a GPU. A host skips the team sizes.
layout:
  parts: {cells: 1e6, count: 1000}
workloads:
  - &sieve {name: sieve, to: 1e10, label: default}
  - {<<: *sieve, label: teams, shape: {team: [32, 128, 256, 1024]}}
  - {<<: *sieve, label: segments, shape: {segment: [1024, 4096, 16384]}}
  - {<<: *sieve, label: leagues, shape: {league: [32, 128, 1024]}}
policies: [team]
strategies: [fused]
