# Ideal MHD with cell-centred fields, parabolic reconstruction and three stages. The flops are round
# guesses: put your own code's in their place.
layout:
  grid: {domain: [64, 64, 64], box: 16}
workloads:
  step:
    fields: {cons: 8, start: 8, prim: 8, fx: 8, fy: 8, fz: 8}
    ghosts: 3
    stages: 3
    periodic: true
    kernels:
      - {exchange: [cons], corners: true}
      - {name: primitives, reads: [cons], writes: [prim], over: ghosts, flops: 40}
      - {name: flux-x, reads: [{field: prim, axes: [x], width: 3}], writes: [fx], over: x-faces, flops: 1200}
      - {name: flux-y, reads: [{field: prim, axes: [y], width: 3}], writes: [fy], over: y-faces, flops: 1200}
      - {name: flux-z, reads: [{field: prim, axes: [z], width: 3}], writes: [fz], over: z-faces, flops: 1200}
      - name: update
        reads:
          - dt
          - start
          - cons
          - {field: fx, axes: [x], width: 1}
          - {field: fy, axes: [y], width: 1}
          - {field: fz, axes: [z], width: 1}
        writes: [cons]
        flops: 80
      - {name: dt, reads: [prim], reduce: min, flops: 150, once: true}
