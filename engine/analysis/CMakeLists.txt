stridelab_library(analysis
  access_counter.cpp address_check.cpp analyses.cpp fault_check.cpp finding_log.cpp lane_pattern.cpp
  launch_scope.cpp memory_costs.cpp phrases.cpp tracer.cpp unset_check.cpp
  USES stridelab_device)
