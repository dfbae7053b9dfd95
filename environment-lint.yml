# What scripts/lint needs. It is kept apart from environment.yml, so that students never download it.
# Size: About 300 MB to download, and 1.2 GB on disk.
name: stridelab-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  - clang-22=22.1 # clang-tidy needs its built-in headers
  - shellcheck=0.11
  - ruff=0.16
  - mypy=2.3
