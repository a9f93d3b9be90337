# Every way of launching that RAJAPerf's PARTED kernels compare, on the triad.
layout:
  parts: {cells: 1e6, count: 1000}
workloads:
  triad:
    kernel: tuned
    fusion:
      lookup: [search, grid]
      descriptors: [aos, soa]
      dispatch: [direct, pointer, virtual]
policies: [range]
strategies:
  - separate
  - {name: separate, label: separate-fenced, fence: launch}
  - {name: instances, label: instances-joined, join: step, feed: one}
  - {name: instances, label: instances-joined-threads, join: step, feed: threads}
  - {name: instances, label: instances-free, join: edges, feed: one}
  - {name: instances, label: instances-free-threads, join: edges, feed: threads}
  - graph
  - {name: graph, label: graph-128-chains, width: 128}
  - {name: graph, label: graph-true-edges, width: all}
  - {name: graph, label: graph-rebuilt-10, rebuild: 10}
  - {name: tasks, label: tasks-stealing, pool: stealing}
  - {name: tasks, label: tasks-workgraph, pool: workgraph}
  - fused
  - {name: fused, label: fused-batch-10, batch: 10}
  - {name: fused, label: fused-batch-100, batch: 100}
  - {name: fused, label: fused-rebuilt-1, rebuild: 1}
  - {name: fused, label: fused-rebuilt-10, rebuild: 10}
