# The notebook package, in a real kernel, and in JupyterLab and Chromium. ./lab test builds the page first.
set(in_jupyter ${CMAKE_CURRENT_SOURCE_DIR}/in-jupyter "--cache=$ENV{STRIDELAB_CACHE}")
stridelab_entry(notebook.kernel COMMAND ${in_jupyter} python -B ${CMAKE_CURRENT_SOURCE_DIR}/kernel_test.py
                                        $<TARGET_FILE:stridelab> $<TARGET_FILE_DIR:fake_driver>)
stridelab_entry(notebook.browser COMMAND ${in_jupyter} ${PROJECT_SOURCE_DIR}/scripts/test-page
                                         $<TARGET_FILE:stridelab> ../notebook/browser)
