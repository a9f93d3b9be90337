# What Kokkos costs: the rows (native-separate) and (native-fused) are written without it.
layout:
  parts: {cells: 67108864, count: 1000}
workloads: {triad: {kernel: tuned}}
strategies: [separate, fused]
