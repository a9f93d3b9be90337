# A cube cut at random, with and without ghost cells.
layout:
  grid: {domain: [192, 192, 192], box: {min: 8, max: 48}}
workloads:
  - {name: stencil, label: copy, halo: copy}
  - {name: stencil, label: direct, halo: direct}
