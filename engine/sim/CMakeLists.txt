set(decode
  decode/allocate_registers.cpp decode/builder.cpp decode/decode.cpp decode/emit_steps.cpp decode/flow.cpp
  decode/fuse_addresses.cpp decode/hoist_invariants.cpp decode/inline_calls.cpp decode/layout.cpp
  decode/lower_arithmetic.cpp decode/lower_call.cpp decode/lower_function.cpp decode/lower_memory.cpp
  decode/lower_texture.cpp decode/lower_warp.cpp decode/lowering.cpp decode/routine.cpp decode/shape_loops.cpp
  decode/simplify.cpp decode/study_loops.cpp decode/trace_stores.cpp decode/watch_unset.cpp idle_blocks.cpp
  value_range.cpp)
set(execute
  execute/barriers.cpp execute/batch.cpp execute/block_runner.cpp execute/calls.cpp execute/crew.cpp
  execute/draft.cpp execute/exchanges.cpp execute/heap.cpp execute/interpreter.cpp execute/launch.cpp
  execute/loop_watch.cpp execute/memory_unit.cpp execute/printing.cpp execute/regions.cpp execute/residents.cpp
  execute/scheduler.cpp execute/textures.cpp)

stridelab_library(sim ${decode} ${execute} execute/lane_loops.cpp loaded_module.cpp simulator.cpp special_registers.cpp
                  USES stridelab_device stridelab_isa stridelab_ptx)

# Each half is compiled as one file. That saves most of the build time, and lets the interpreter's parts be
# inlined into one another.
set_target_properties(stridelab_sim PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${decode} loaded_module.cpp simulator.cpp PROPERTIES UNITY_GROUP decode)
set_source_files_properties(${execute} special_registers.cpp PROPERTIES UNITY_GROUP execute)

# A register is read as any type of its width.
target_compile_options(stridelab_sim PRIVATE -fno-strict-aliasing)
target_compile_options(stridelab_sim PRIVATE $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mpopcnt>)
set_source_files_properties(execute/lane_loops.cpp PROPERTIES COMPILE_OPTIONS -O3)
