# A peer of `make bench`.
name: mv2-bench-mpich
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mpich=5.0.2
