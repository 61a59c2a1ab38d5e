# A peer of `make bench`, on x86-64 only.
name: mv2-bench-intel
channels:
  - conda-forge
  - nodefaults
dependencies:
  - impi_rt=2021.17
