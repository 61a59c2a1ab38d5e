# The tools of `make lint`. Clang's verdicts change from one version to the next.
name: mv2-linters
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-format=14
  - clang-tools=14
  - clang-14 # its built-in headers, for clang-tidy
  - shellcheck
  - ruff
  - mypy
  - matplotlib-base # for mv2_plot's types, and its test
