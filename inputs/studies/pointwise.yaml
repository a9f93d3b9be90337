# A pointwise 2-D kernel: a 1-D launch whose threads loop over rows, against a 2-D launch in tiles.
# The boxes are wide. For narrow ones: --set 'layout.grid.box=[64, 4096]'
layout:
  grid: {domain: [4096, 4096], box: [4096, 64]}
workloads:
  - {name: triad, kernel: tuned, label: rows, indexing: rows}
  - {name: triad, kernel: tuned, label: tiles, indexing: cells, shape: {tile: [[128, 2], [32, 8], [256, 1], [2, 128]]}}
strategies: [separate, {name: fused, label: fused, order: tasks}]
policies: [range, mdrange]
