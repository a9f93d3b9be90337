# What the generated code costs a reduction: a private tile against a team, unrolling, wide loads.
layout:
  parts: {cells: 67108864, count: 1000, sizes: even}
workloads:
  - {name: average, label: staged, method: staged}
  - {name: average, label: scalar-1, loads: scalar, unroll: 1}
  - {name: average, label: scalar-4, loads: scalar, unroll: 4}
  - {name: average, label: scalar-8, loads: scalar, unroll: 8}
  - {name: average, label: vector-1, loads: vector, unroll: 1}
  - {name: average, label: vector-4, loads: vector, unroll: 4}
  - {name: average, label: vector-8, loads: vector, unroll: 8}
strategies: [fused]
policies: [team]
