# The probe runs on the GPU. It is kept in the lab as PTX, to be put before each kernel that is rewritten.
set(probe ${CMAKE_CURRENT_SOURCE_DIR}/probe)
file(GLOB probe_files CONFIGURE_DEPENDS ${probe}/*)
add_custom_command(
  OUTPUT probe_ptx.cpp
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -ccbin ${CMAKE_CXX_COMPILER} -allow-unsupported-compiler -std=c++17
          -arch=compute_75 -rdc=true --expt-relaxed-constexpr -I${PROJECT_SOURCE_DIR}/engine
          -ptx ${probe}/probe.cu -o probe.ptx
  COMMAND ${CMAKE_COMMAND} -DPTX=probe.ptx -DTEMPLATE=${probe}/probe_ptx.cpp.in -DSOURCE=probe_ptx.cpp
          -P ${probe}/embed.cmake
  DEPENDS ${probe_files} probe_format.hpp ../ir/addresses.hpp ../support/round_up.hpp)

stridelab_library(gpu access_monitor.cpp card.cpp card_device.cpp card_memory.cpp checked_launch.cpp gpu.cpp
                  launch_tables.cpp launch_times.cpp log_reader.cpp log_player.cpp relocation.cpp stopwatch.cpp
                  worker_card.cpp rewrite/accesses.cpp rewrite/arithmetic.cpp rewrite/checked_kernel.cpp
                  rewrite/effects.cpp rewrite/frames.cpp rewrite/inlining.cpp rewrite/reconvergence.cpp
                  rewrite/writer.cpp ${CMAKE_CURRENT_BINARY_DIR}/probe_ptx.cpp
                  USES stridelab_simt)

stridelab_library(study study/cross_check.cpp study/sweep.cpp USES stridelab_gpu stridelab_runtime)

stridelab_library(driver worker/cards.cpp worker/driver.cpp worker/textures.cpp
                  USES stridelab_support CUDA::toolkit ${CMAKE_DL_LIBS})
add_executable(gpu_worker worker/main.cpp)
target_link_libraries(gpu_worker PRIVATE stridelab_driver)
set_target_properties(gpu_worker PROPERTIES OUTPUT_NAME gpu-worker RUNTIME_OUTPUT_DIRECTORY ${STRIDELAB_LIB_DIR})
add_dependencies(stridelab_gpu gpu_worker)
