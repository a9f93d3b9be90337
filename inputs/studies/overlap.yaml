# Four long, narrow kernels, each on one GPU multiprocessor: do instances and graphs overlap them?
layout:
  parts: {cells: 4, count: 4, sizes: even}
workloads:
  sieve: {to: 4e8, shape: {league: 1}}
policies: [team]
strategies: [separate, instances, graph]
