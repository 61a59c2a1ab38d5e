# For the test of Quantum ESPRESSO: see docs/testing.md.
name: qe
channels:
  - conda-forge
  - nodefaults
dependencies:
  - qe=7.5
  - openmpi=5
