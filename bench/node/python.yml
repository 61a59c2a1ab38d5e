# What runs `make bench` and draws its plot.
name: mv2-bench-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - matplotlib-base
