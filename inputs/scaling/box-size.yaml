# For scripts/scale: at which box size does fusing a stencil stop paying?
case: cube.yaml
box: [8, 16, 32, 64, 128, 256]
