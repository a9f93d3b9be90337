# The case that the studies in this folder vary.
layout:
  grid: {domain: [256, 256, 256], box: 16}
workloads: [stencil]
policies: [range]
measure: {phases: false}
