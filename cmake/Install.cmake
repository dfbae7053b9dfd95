# The installed tree is the build tree's bin/, lib/ and share/, with copies in place of links. Nothing in it names
# its own place or the checkout, so it can be moved.

# Libraries are looked for beside the lab first, as in a conda package, and then where the build found them.
# The build tree has that path too. CMake would pad another with empty entries, which mean the current folder.
function(stridelab_install target folder)
  cmake_path(SET libraries /lib)
  cmake_path(RELATIVE_PATH libraries BASE_DIRECTORY /${folder})
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "$ORIGIN/${libraries};$ORIGIN/${libraries}/stridelab;${CMAKE_BUILD_RPATH}"
    INSTALL_RPATH_USE_LINK_PATH ON
    BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${target} DESTINATION ${folder})
endfunction()

foreach(target stridelab stridelab-grader stridelab-nvcc)
  stridelab_install(${target} bin)
endforeach()
foreach(target confine gpu_worker stridelab_checks stridelab_client stridelab_redirect stridelab_runner)
  stridelab_install(${target} lib/stridelab)
endforeach()
get_directory_property(lesson_modules DIRECTORY lessons BUILDSYSTEM_TARGETS)
foreach(target ${lesson_modules})
  stridelab_install(${target} lib/stridelab/lessons)
  install(FILES $<TARGET_FILE_DIR:${target}>/$<TARGET_FILE_BASE_NAME:${target}>.cpp DESTINATION lib/stridelab/lessons)
endforeach()
install(DIRECTORY ${STRIDELAB_LIB_DIR}/include ${STRIDELAB_LIB_DIR}/templates DESTINATION lib/stridelab)

install(DIRECTORY ${STRIDELAB_SHARED_FOLDERS} docs DESTINATION share/stridelab PATTERN CMakeLists.txt EXCLUDE)
# scripts/build-page makes the web page. A lab that is installed without it can do all but serve.
install(DIRECTORY ${STRIDELAB_SHARE_DIR}/page DESTINATION share/stridelab OPTIONAL)
install(DIRECTORY app/notebook/ DESTINATION share/stridelab/python PATTERN __pycache__ EXCLUDE)
file(GLOB fonts ${STRIDELAB_SHARE_DIR}/fonts/*)
foreach(link ${fonts})
  file(REAL_PATH ${link} font)
  cmake_path(GET link FILENAME name)
  install(FILES ${font} DESTINATION share/stridelab/fonts RENAME ${name})
endforeach()

install(FILES packaging/completions/stridelab.bash DESTINATION share/bash-completion/completions RENAME stridelab)
install(FILES packaging/completions/stridelab.zsh DESTINATION share/zsh/site-functions RENAME _stridelab)
if(STRIDELAB_GUI)
  stridelab_install(stridelab-window bin)
  install(FILES packaging/stridelab.desktop DESTINATION share/applications)
  install(FILES packaging/stridelab.svg DESTINATION share/icons/hicolor/scalable/apps)
endif()
