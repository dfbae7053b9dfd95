# The Jupyter that app/notebook is tested in and type-checked against. Students never download it.
# Size: About 75 MB to download, and 470 MB on disk.
name: stridelab-notebook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - jupyterlab=4.6
  - ipykernel=7
  - anywidget=0.11
  - jupyter-server-proxy=4.4
  - pip
  - flit-core # installs the package, with its entry point
  - nbformat
  - nbconvert-core
