# Three coupled AMR levels of uneven boxes, refined around a sphere.
layout:
  amr:
    domain: [16, 16, 16]
    levels: 3
    box: {min: 4, max: 16}
    shapes:
      - sphere: {centre: [0.5, 0.5, 0.5], radius: 0.3}
workloads:
  triad: {}
  stencil: {levels: coupled}
  euler: {levels: coupled}
  sieve: {to: 2e7}
measure: {levels: false}
