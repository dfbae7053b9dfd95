#pragma once

#include <cstdint>

#include "window/panels/frame.hpp"

// The debugger's controls: the Debug tab, what it adds to the code, and the row for a loop of launches. A
// `file` is the position of the editor's file among the run's sources.
namespace stridelab::window {

/// Draws the Debug tab: the buttons, the breakpoints, and the chosen thread's and the host's variables.
void draw_debugger(Frame& frame, Rect area);

/// Shows the value of the name under the pointer, and sets or removes a breakpoint at a click in the gutter.
void follow_pointer_for_debugger(Frame& frame, const editor::EditorResponse& response, std::uint32_t file);

/// Returns 0 unless the shown kernel is launched more than once.
float launch_row_height(const Frame& frame);
void draw_launch_row(Frame& frame, Rect row);

}  // namespace stridelab::window
