#pragma once

#include <string>
#include <vector>

#include "pictures/drawing.hpp"

namespace stridelab::web {

/// What one of the page's canvases shows.
struct Painting {
  views::Drawing drawing;
  float width = 0;
  float height = 0;
  views::Rect other_side;  ///< The area of a comparison's second picture. It is empty if there is none.
  std::vector<std::string> description;
  std::string selection;

  bool is_other_side(const views::Hit& hit) const { return other_side.contains(hit.rect.center()); }
};

}  // namespace stridelab::web
