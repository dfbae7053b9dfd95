# In the order of their dependencies.
foreach(part course book grading session presentation authoring)
  add_subdirectory(${part})
endforeach()
