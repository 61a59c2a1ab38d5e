# A peer of `make bench`.
name: mv2-bench-mvapich
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mvapich=4.1
