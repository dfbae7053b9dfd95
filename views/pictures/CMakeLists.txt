stridelab_library(pictures
  axis.cpp blocks_view.cpp buffer_grid.cpp coloring.cpp comparison.cpp debugging.cpp describe.cpp drawing.cpp
  figures.cpp flow_regions.cpp flow_view.cpp fragment_grid.cpp grid_marks.cpp grid_shape.cpp
  launch_diagram.cpp legend.cpp library_view.cpp
  map_layout.cpp map_view.cpp memory_view.cpp navigation.cpp occupancy_chart.cpp picture_list.cpp
  roofline_chart.cpp speed_bars.cpp speed_view.cpp speed_words.cpp sweep_plot.cpp theme.cpp thread_strip.cpp
  thread_view.cpp time_scale.cpp timeline_view.cpp view_state.cpp views.cpp warp_view.cpp
  launches_view.cpp description.cpp
  USES stridelab_replay)
set_target_properties(stridelab_pictures PROPERTIES UNITY_BUILD_BATCH_SIZE 14)
