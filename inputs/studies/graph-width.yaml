# How many parallel branches a graph should have. `all` gives it the true edges and no others.
layout:
  parts: {cells: 1e6, count: 1000}
workloads: [{name: triad, kernel: tuned}, sieve]
policies: [team]
strategies:
  - {name: graph, label: width-16, width: 16}
  - {name: graph, label: width-32, width: 32}
  - {name: graph, label: width-64, width: 64}
  - {name: graph, label: width-128, width: 128}
  - {name: graph, label: width-256, width: 256}
  - {name: graph, label: width-512, width: 512}
  - {name: graph, label: true-edges, width: all}
