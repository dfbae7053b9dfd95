stridelab_library(sim
  batch.cpp block_runner.cpp calls.cpp heap.cpp idle_blocks.cpp interpreter.cpp loop_monitor.cpp scheduler.cpp
  simulator.cpp speculative_writes.cpp textures.cpp trial.cpp value_range.cpp worker_pool.cpp worker_threads.cpp
  USES stridelab_simt)

# The interpreter's parts are compiled as one file, so that they can be inlined into one another.
set_target_properties(stridelab_sim PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(stridelab_sim PRIVATE ${STRIDELAB_LANE_OPTIONS})
