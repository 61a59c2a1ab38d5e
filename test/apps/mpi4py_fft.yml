# For the test of mpi4py-fft: see docs/testing.md.
name: mpi4py_fft
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mpi4py-fft
  - openmpi=5
