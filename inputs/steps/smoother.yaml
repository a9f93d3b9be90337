# A multigrid smoother on one level: four Jacobi sweeps of the seven-point Laplacian, and then the
# residual's norm. Its kernels are short, so it shows launches and exchanges the most.
layout:
  grid: {domain: [64, 64, 64], box: 16}
workloads:
  step:
    fields: {phi: 1, other: 1, rhs: 1}
    ghosts: 1
    stages: 2
    kernels:
      - {name: sweep, reads: [{field: phi, width: 1}, rhs], writes: [other], flops: 10}
      - {exchange: [other]}
      - {name: sweep-back, reads: [{field: other, width: 1}, rhs], writes: [phi], flops: 10}
      - {exchange: [phi]}
      - {name: residual, reads: [{field: phi, width: 1}, rhs], reduce: max, flops: 10, once: true}
