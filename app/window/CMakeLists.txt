find_package(imgui REQUIRED)
find_package(glfw3 3.4 REQUIRED)
find_package(OpenGL REQUIRED)
find_package(X11 REQUIRED)

stridelab_library(window
  layout_keys.cpp window.cpp panels/actions.cpp panels/code_panel.cpp panels/debugger_panel.cpp
  panels/details_panel.cpp panels/dialogs.cpp panels/file_tabs.cpp panels/home.cpp panels/input_panel.cpp
  panels/keys.cpp panels/launch_panel.cpp panels/picture_panel.cpp panels/picture_toolbar.cpp
  panels/scene_panel.cpp panels/shell.cpp panels/steps_panel.cpp panels/sweep_panel.cpp
  panels/timeline_panel.cpp panels/top_bar.cpp reading/blocks.cpp reading/live_figure.cpp
  reading/reading_page.cpp reading/rich_text.cpp ui/containers.cpp ui/fonts.cpp ui/painter.cpp
  ui/system_fonts.cpp ui/textures.cpp ui/widgets.cpp
  USES stridelab_editor_widget stridelab_presentation imgui::imgui glfw OpenGL::GL)
set_target_properties(stridelab_window PROPERTIES UNITY_BUILD_BATCH_SIZE 9)
target_link_libraries(stridelab_window PRIVATE X11::X11)
# Xlib's macros would spoil a batch.
set_source_files_properties(layout_keys.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
