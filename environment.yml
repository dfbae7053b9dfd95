# What ./lab installs. It shows the next line to whoever is about to wait for it.
# Size: About 345 MB to download, and 2.2 GB on disk.
name: stridelab
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain. nvcc 13.0 accepts GCC up to 15.
  - gxx_linux-64=14.4
  - sysroot_linux-64=2.34
  - cmake=4.4
  - ninja=1.13
  - pkg-config
  - cuda-version=13.0
  - cuda-nvcc-tools=13.0.88
  - cuda-crt-dev_linux-64=13.0.88
  - cuda-nvvm-dev_linux-64=13.0.88
  - cuda-cudart-dev # brings Thrust and CUB
  - cuda-driver-dev_linux-64
  # Headers that course programs include
  - cuda-nvtx-dev
  - cuda-profiler-api
  # The window
  - imgui=1.92.3
  - libvulkan-headers # ImGui's CMake package asks for them
  - glfw=3.5
  - libgl-devel=1.7
  - font-inter
  - font-ttf-source-code-pro
  - plutovg=1.3 # paints PNG exports with no display
  - libpng=1.6
  - zlib=1.3
  # Libraries
  - doctest=2.5
  - nlohmann_json=3.12
  - cli11=2.7
  - tomlplusplus=3.3
  - fmt=12
  - xxhash=0.8
  - libutf8proc=2.11
  - cmark-gfm=0.29 # parses chapters
  - cpp-httplib=0.43 # `stridelab serve`
  - eigen=5.0 # does the arithmetic of cuBLAS
  - elfutils=0.194
  - liblzma-devel # libdw.pc requires it
  # Grading
  - libarchive=3.8
  - libseccomp=2.6
  - yaml-cpp=0.8
  - bubblewrap=0.11
# The lab uses only these packages' headers, and what they depend on would add 59 MB to the download.
without-dependencies:
  - cuda-nvcc-dev_linux-64=13.0.88
  - libcurand-dev=10.4.0 # that of CUDA 13.0
