#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "presentation/screen.hpp"
#include "web/painting.hpp"
#include "web/text_json.hpp"

namespace stridelab::web {

/// A place on the page in which a view is drawn.
struct Canvas {
  enum class Kind : std::uint8_t { picture, memory, timeline, thread, figure };

  /// Reads the protocol's `Canvas`. A size that is absurdly small or large is brought within bounds.
  explicit Canvas(const Json& request);

  std::string name;
  Kind kind = Kind::picture;
  std::size_t figure = 0;
  float width = 0;
  float height = 0;
};

/// Returns the figure that a canvas shows, or null if it shows none or that has yet to be run.
const session::LiveFigure* figure_in(const session::SessionSnapshot& snapshot, const Canvas& canvas);

/// Draws a canvas, unless it has nothing to show. `hovered` is the thread to highlight in a figure.
std::optional<Painting> paint(const presentation::Screen& screen, const Canvas& canvas,
                              const views::Theme& theme, std::optional<ThreadId> hovered = {});

/// Something that the page has pointed at.
struct Pointed {
  views::Target target;
  bool in_comparison = false;
  std::vector<std::string> tooltip;
  std::optional<ThreadId> thread;
  SourceLine line;  ///< It is known only for the workbench's own run.
};

/// Finds a target by its name. Only what the canvas now shows is found, so a request cannot make a view look
/// up an element or an access that its run lacks.
std::optional<Pointed> find_target(const presentation::Screen& screen, const Canvas& canvas,
                                   const std::string& name);

}  // namespace stridelab::web
