stridelab_library(runtime
  allocations.cpp copies.cpp copy_findings.cpp device_queries.cpp host_faults.cpp host_guard.cpp kernels.cpp
  launch_limits.cpp launches.cpp pending_work.cpp run.cpp runtime.cpp server.cpp snapshots.cpp
  sync_findings.cpp timeline.cpp work.cpp
  fill_findings.cpp host_accesses.cpp incomplete_output.cpp short_downloads.cpp unset_on_host.cpp
  captures.cpp host_clues.cpp host_flags.cpp polling.cpp api/capture.cpp api/managed.cpp host/references.cpp
  host_values.cpp launch_hook.cpp repairer.cpp
  forecast.cpp launch_repeat.cpp progress_meter.cpp repeats.cpp
  api/copy.cpp api/device.cpp api/graph.cpp api/kernel.cpp api/lesson.cpp api/memory.cpp api/stream.cpp
  api/texture.cpp
  host/mailbox_end.cpp host/names.cpp host/process.cpp host/program_memory.cpp host/slots.cpp host/symbols.cpp
  nested/family_shadow.cpp nested/grid_calls.cpp nested/grid_observer.cpp nested/grid_queue.cpp
  nested/kernel_transfers.cpp nested/launch_family.cpp nested/nested_findings.cpp
  time/jobs.cpp time/managed_pages.cpp time/run_clock.cpp time/schedule.cpp time/shared_capacity.cpp
  time/spinning.cpp time/time_notes.cpp
  library_findings.cpp library_work.cpp
  api/cublas_context.cpp api/cublas_lt.cpp api/cublas_matrices.cpp api/cublas_products.cpp api/cublas_routine.cpp
  api/cublas_vectors.cpp api/curand.cpp
  USES stridelab_analysis stridelab_cards stridelab_compile stridelab_libraries stridelab_sim stridelab_timing)
target_link_libraries(stridelab_runtime PRIVATE CUDA::cudart PkgConfig::libdw)
target_include_directories(stridelab_runtime PRIVATE ${PROJECT_SOURCE_DIR}/include/libraries)
