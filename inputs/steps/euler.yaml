# The step of the euler workload's lambda, described. docs/step.md says how the flops were counted.
layout:
  grid: {domain: [64, 64, 64], box: 16}
workloads:
  step:
    fields: {cons: 5, start: 5, prim: 5, fx: 5, fy: 5, fz: 5}
    ghosts: 2
    stages: 2
    periodic: true
    kernels:
      - {exchange: [cons], corners: true}
      - {name: primitives, reads: [cons], writes: [prim], over: ghosts, flops: 29}
      - {name: dt, reads: [prim], reduce: min, flops: 53, once: true}
      - {name: flux-x, reads: [{field: prim, axes: [x], width: 2}], writes: [fx], over: x-faces, flops: 378}
      - {name: flux-y, reads: [{field: prim, axes: [y], width: 2}], writes: [fy], over: y-faces, flops: 378}
      - {name: flux-z, reads: [{field: prim, axes: [z], width: 2}], writes: [fz], over: z-faces, flops: 378}
      - name: update
        reads:
          - dt
          - start
          - cons
          - {field: fx, axes: [x], width: 1}
          - {field: fy, axes: [y], width: 1}
          - {field: fz, axes: [z], width: 1}
        writes: [cons]
        flops: 50
