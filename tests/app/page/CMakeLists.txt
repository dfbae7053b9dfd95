# The web page, in Chromium. ./lab test builds the page first.
foreach(name access edits lesson parts workbench)
  stridelab_entry(page.${name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/test-page $<TARGET_FILE:stridelab> ${name})
endforeach()
