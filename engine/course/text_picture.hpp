#pragma once

#include <string>

#include "course/lesson.hpp"
#include "recording/recording.hpp"
#include "report/terminal_report.hpp"

namespace stridelab {

/// The start of the array that a lesson's opening launch writes most, each element shown as the block and
/// thread that wrote it.
std::string text_picture(const Recording& recording, const OpeningView& view, TerminalStyle style);

}  // namespace stridelab
