# For scripts/scale: the domain grows with the threads.
case: cube.yaml
set: ["layout.grid.domain=[128, 128, 128]", "strategies=[separate, tasks, fused]"]
scaling: weak
threads: [1, 2, 4, 8, 16]
