# A stencil step with its halo exchange, as a plain lambda over a cube of equal blocks.
layout:
  grid: {domain: [128, 128, 128], box: 16}
workloads:
  stencil: {kernel: lambda}
strategies: [separate, padded, team-per-box, team-per-row, fused]
measure: {phases: false}
