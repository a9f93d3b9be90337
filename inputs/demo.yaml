# Three coupled AMR levels of uneven boxes, refined around a sphere.
layout:
  amr:
    domain: [32, 32, 32]
    levels: 3
    box: {min: 4, max: 16}
    shapes:
      - sphere: {centre: [0.5, 0.5, 0.5], radius: 0.3}
workloads:
  triad: {}
  stencil: {levels: coupled}
  sieve: {to: 1e8}
