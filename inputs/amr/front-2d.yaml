# Hundreds of 2-D boxes on four coupled levels, along a front and a bubble.
layout:
  amr:
    domain: [256, 128]
    levels: 4
    box: {min: 8, max: 64}
    shapes:
      - plane: {point: [0.7, 0], normal: [1, 0.4]}
      - sphere: {centre: [0.3, 0.25], radius: 0.12}
workloads:
  - {name: stencil, label: copy, levels: coupled, halo: copy}
  - {name: stencil, label: direct, levels: coupled, halo: direct}
