# What scripts/build-page needs. It is kept apart from environment.yml, so that the window starts without it.
# Size: About 40 MB to download, and 180 MB on disk.
name: stridelab-page
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=24.16
