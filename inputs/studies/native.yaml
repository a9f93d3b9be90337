# What Kokkos costs: the rows (native-separate) and (native-fused) are plain OpenMP, CUDA or HIP.
layout:
  parts: {cells: 67108864, count: 1000}
workloads: [triad]
strategies: [separate, fused]
