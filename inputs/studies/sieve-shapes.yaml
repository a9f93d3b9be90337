# What the launch shape is worth to the sieve on a GPU. A host skips the team sizes.
layout:
  parts: {cells: 1e6, count: 1000}
workloads:
  - &sieve {name: sieve, to: 1e10, label: default}
  - {<<: *sieve, label: team-32, shape: {team: 32}}
  - {<<: *sieve, label: team-128, shape: {team: 128}}
  - {<<: *sieve, label: team-256, shape: {team: 256}}
  - {<<: *sieve, label: team-1024, shape: {team: 1024}}
  - {<<: *sieve, label: segment-1k, shape: {segment: 1024}}
  - {<<: *sieve, label: segment-4k, shape: {segment: 4096}}
  - {<<: *sieve, label: segment-16k, shape: {segment: 16384}}
  - {<<: *sieve, label: league-32, shape: {league: 32}}
  - {<<: *sieve, label: league-128, shape: {league: 128}}
  - {<<: *sieve, label: league-1024, shape: {league: 1024}}
policies: [team]
strategies: [fused]
