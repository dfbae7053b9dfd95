stridelab_library(analysis
  access_counter.cpp access_sets.cpp address_check.cpp analyses.cpp fault_check.cpp finding_log.cpp
  happens_before.cpp knowledge.cpp lane_pattern.cpp launch_scope.cpp memory_costs.cpp phrases.cpp race.cpp
  race_check.cpp shadow.cpp shadow_plane.cpp speed_notes.cpp tracer.cpp unset_check.cpp waiting_list.cpp
  USES stridelab_device)
