# How the deal of boxes to instances changes balance, edge cut and time.
layout:
  amr: {domain: [64, 64, 64], levels: 3, box: {min: 8, max: 32}}
workloads:
  stencil: {levels: coupled, kernel: tuned}
policies: [range]
strategies:
  - separate
  - {name: instances, label: round-robin, join: edges, partitioner: round-robin}
  - {name: instances, label: knapsack, join: edges, partitioner: knapsack}
  - {name: instances, label: knapsack-measured, join: edges, partitioner: knapsack, cost: measured}
  - {name: instances, label: sfc, join: edges, partitioner: sfc}
  - {name: instances, label: metis, join: edges, partitioner: metis}
measure: {levels: false, phases: false}
