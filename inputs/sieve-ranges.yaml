# Ten ranges with known counts. Seconds on a GPU; on a small CPU, the better part of an hour.
layout:
  parts: {cells: 1e6, count: 1000}
workloads:
  - {name: sieve, label: 1e9, to: 1e9}
  - {name: sieve, label: 1e10, to: 1e10}
  - {name: sieve, label: 1e11, to: 1e11}
  - {name: sieve, label: 1e12+1e11, from: 1e12, to: 1.1e12}
  - {name: sieve, label: 1e13+1e11, from: 1e13, to: 1.01e13}
  - {name: sieve, label: 1e14+1e11, from: 1e14, to: 1.001e14}
  - {name: sieve, label: 1e15+1e11, from: 1e15, to: 1.0001e15}
  - {name: sieve, label: 1e16+1e11, from: 1e16, to: 1.00001e16}
  - {name: sieve, label: 1e17+1e11, from: 1e17, to: 1.000001e17}
  - {name: sieve, label: 1e18+1e11, from: 1e18, to: 1.0000001e18}
policies: [team]
strategies: [fused]
