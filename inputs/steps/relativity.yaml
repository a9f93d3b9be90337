# Like numerical relativity: 25 evolved components, sixth-order differences, four Runge-Kutta stages
# and one long kernel. The flops are round guesses: put your own code's in their place.
layout:
  grid: {domain: [64, 64, 32], box: 16}
workloads:
  step:
    fields: {state: 25, start: 25, rhs: 25}
    ghosts: 3
    stages: 4
    periodic: true
    kernels:
      - {exchange: [state], corners: true}
      - {name: right-hand-side, reads: [{field: state, width: 3}], writes: [rhs], flops: 8000}
      - {name: update, reads: [start, state, rhs], writes: [state], flops: 125}
      - {name: constraints, reads: [state], reduce: sum, flops: 100, once: true}
