set(accesses access_counter.cpp access_sets.cpp alias_check.cpp analyses.cpp checks_fork.cpp
  copy_check.cpp deferred_accesses.cpp event_log.cpp happens_before.cpp knowledge.cpp known_forms.cpp lane_pattern.cpp
  memory_costs.cpp race_check.cpp shadow.cpp shadow_plane.cpp touched_bytes.cpp tracer.cpp unset_check.cpp)
set(flow data_flow.cpp dropped_values.cpp tree_check.cpp unused_data.cpp)
set(wording address_check.cpp coverage_gap.cpp fault_check.cpp finding_log.cpp launch_scope.cpp matrix_call.cpp
  phrases.cpp  race.cpp speed_notes.cpp stray_access.cpp texture_check.cpp timeouts.cpp)
stridelab_library(analysis ${accesses} ${flow} ${wording} USES stridelab_device)

# What every access passes through is compiled as one file, so that its parts can be inlined into one another.
set_target_properties(stridelab_analysis PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${accesses} PROPERTIES UNITY_GROUP accesses)
set_source_files_properties(${flow} PROPERTIES UNITY_GROUP flow)
set_source_files_properties(${wording} PROPERTIES UNITY_GROUP wording)

# Every x86-64 processor since 2008 counts a mask's lanes in one instruction.
target_compile_options(stridelab_analysis PRIVATE $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mpopcnt>)
