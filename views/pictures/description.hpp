#pragma once

#include <string>
#include <vector>

#include "pictures/views.hpp"

// Each view in words, for someone who cannot see it. A description is a list of paragraphs. It is made from
// the same run and choices as the drawing, and gives away no answer that the drawing hides.
namespace stridelab::views {

using Description = std::vector<std::string>;

/// Describes what `draw_picture` draws.
Description describe_picture(const View& view);
Description describe_memory(const View& view);
Description describe_timeline(const View& view);
/// Reads out a drawing that consists of text, such as that of `draw_thread`.
Description read_labels(const Drawing& drawing);
/// Says which cell or thread is chosen, and what is known of it. It is empty if none is.
std::string describe_selection(const View& view);

}  // namespace stridelab::views
