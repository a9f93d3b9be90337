# About 10,000 boxes on four coupled levels, around two bubbles.
layout:
  amr:
    domain: [96, 96, 96]
    levels: 4
    box: {min: 8, max: 32}
    shapes:
      - sphere: {centre: [0.35, 0.4, 0.4], radius: 0.27}
      - sphere: {centre: [0.72, 0.7, 0.68], radius: 0.2}
workloads:
  - {name: stencil, label: copy, levels: coupled, halo: copy}
  - {name: stencil, label: direct, levels: coupled, halo: direct}
