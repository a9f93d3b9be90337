# A million cells in 1,000 parts whose sizes rise geometrically from one cell.
layout:
  parts: {cells: 1e6, count: 1000, sizes: geometric, order: shuffled, seed: 1}
workloads: [triad]
