stridelab_library(ir
  decode.cpp flow.cpp module.cpp repeatability.cpp routine.cpp special_registers.cpp stack_addresses.cpp lower/builder.cpp
  lower/layout.cpp lower/lower_arithmetic.cpp lower/lower_async.cpp lower/lower_call.cpp lower/lower_function.cpp
  lower/lower_matrix.cpp lower/lower_memory.cpp lower/lower_texture.cpp lower/lower_warp.cpp lower/lowering.cpp
  passes/allocate_registers.cpp passes/analyze_loops.cpp passes/canonicalize_loops.cpp
  passes/check_undefined_values.cpp passes/classify_value_uses.cpp passes/emit_steps.cpp
  passes/find_print_arguments.cpp passes/find_store_roots.cpp passes/fuse_addresses.cpp
  passes/hoist_invariants.cpp passes/inline_calls.cpp passes/keep_index_operands.cpp passes/mark_unset.cpp
  passes/name_extern_accesses.cpp passes/simplify.cpp
  lower/lower_runtime_call.cpp lower/split_vectors.cpp
  USES stridelab_isa stridelab_ptx)

# Most of the time to compile these files goes on the headers that they share, so they make one batch.
set_target_properties(stridelab_ir PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
