# Depositing particles: a thread for each with global atomics, against a team for each tile.
layout:
  grid: {domain: [192, 192, 192], box: 64}
workloads:
  - {name: spread, label: input, method: input}
  - {name: spread, label: input-sorted, method: input, order: sorted}
  - {name: spread, label: output, method: output}
  - {name: spread, label: input-clustered, method: input, distribution: clustered}
  - {name: spread, label: output-clustered, method: output, distribution: clustered}
strategies: [fused]
policies: [team]
