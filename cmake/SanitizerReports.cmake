# Run in the build folder after the tests: fails if any process left a sanitizer's report.

file(GLOB reports sanitizer-reports/*)
if(reports)
  list(JOIN reports "\n  " names)
  message(FATAL_ERROR "The sanitizers reported faults:\n  ${names}")
endif()
