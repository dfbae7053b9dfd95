# In the order of their dependencies.
foreach(stage support recording storage client ptx compile isa device sim analysis report runtime gpu course grading)
  add_subdirectory(${stage})
endforeach()
