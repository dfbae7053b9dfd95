stridelab_library(authoring
  chapter_check.cpp draft.cpp hand_out.cpp known_answers.cpp mutants.cpp mutation_testing.cpp new_lesson.cpp object_code.cpp outline.cpp pack.cpp
  solution_search.cpp templates.cpp tokens.cpp validate.cpp
  site/article_html.cpp site/figure_html.cpp site/publishing.cpp site/site.cpp site/site_folder.cpp
  notebooks/article_markdown.cpp notebooks/notebook.cpp notebooks/notebooks.cpp
  USES stridelab_grading stridelab_session)
target_link_libraries(stridelab_authoring PRIVATE PkgConfig::libdw)
target_compile_options(stridelab_authoring PRIVATE -O0)

# What `new`, `pack` and `site` start from. An autograder installs its compilers as ./lab does.
file(GLOB_RECURSE templates RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS templates/*)
foreach(template ${templates})
  configure_file(${template} ${STRIDELAB_LIB_DIR}/${template} COPYONLY)
endforeach()
foreach(file environment.yml scripts/environment.sh)
  configure_file(${PROJECT_SOURCE_DIR}/${file} ${STRIDELAB_LIB_DIR}/templates/gradescope COPYONLY)
endforeach()
