stridelab_library(device memory.cpp USES stridelab_recording)

# What the simulator and the GPU both build on. Those who only use a Device need none of it.
stridelab_library(simt
  ptx_device.cpp simt/access_form.cpp simt/barriers.cpp simt/block_pool.cpp simt/exchanges.cpp simt/fragments.cpp
  simt/history_tracker.cpp simt/lane_loops.cpp simt/launch_state.cpp simt/memory_unit.cpp simt/printing.cpp
  simt/regions.cpp simt/runtime_calls.cpp
  USES stridelab_device stridelab_ir)
target_compile_options(stridelab_simt PRIVATE ${STRIDELAB_LANE_OPTIONS})
set_source_files_properties(simt/access_form.cpp simt/lane_loops.cpp PROPERTIES COMPILE_OPTIONS -O3)
