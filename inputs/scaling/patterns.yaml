# For scripts/scale: the library beside the usual patterns, by block size.
case: lambda-cube.yaml
box: [8, 16, 32, 64, 128]
