# Tens of boxes on two coupled levels, around a sphere.
layout:
  amr:
    domain: [32, 32, 32]
    levels: 2
    box: {min: 8, max: 32}
    shapes:
      - sphere: {centre: [0.3, 0.3, 0.3], radius: 0.1}
workloads:
  - {name: stencil, label: copy, levels: coupled, halo: copy}
  - {name: stencil, label: direct, levels: coupled, halo: direct}
