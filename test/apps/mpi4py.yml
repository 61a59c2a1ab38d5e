# For mpi4py's own tests: see docs/testing.md.
name: mpi4py
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mpi4py=4.1.2
  - numpy
  - openmpi=5
