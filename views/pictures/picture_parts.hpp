#pragma once

#include <functional>
#include <string>

#include "pictures/coloring.hpp"
#include "pictures/views.hpp"

// Parts that several pictures use. A view that is passed to these must have a launch.
namespace stridelab::views {

/// How one block's threads are arranged.
struct ThreadLayout {
  static constexpr float layer_gap = 3;

  std::uint32_t columns = 1;
  std::uint32_t rows = 1;
  float side = 1;
  std::uint32_t layers = 1;  ///< The rows are divided into this many groups, one for each threadIdx.z.

  float width() const { return columns * side; }
  float height() const { return rows * side + (layers - 1) * layer_gap; }
};

/// Draws a marker for each thread of a block, with its top left at `corner`.
void draw_threads(Drawing& drawing, const View& view, std::uint64_t block, const ThreadLayout& layout,
                  Point corner);
/// Draws a block's name, in its colour, as a target that chooses the block. `brief` leaves out "block".
void draw_block_name(Drawing& drawing, const View& view, std::uint64_t block, const Rect& row,
                     bool brief = false);
/// Draws a one-dimensional launch's blocks and threads along the top of `area`, and takes that room from it.
void draw_thread_strip(Drawing& drawing, const View& view, Rect& area);
/// Draws any other launch's blocks and threads in their shapes at the left of `area`, and takes that room.
void draw_launch_diagram(Drawing& drawing, const View& view, Rect& area);

/// What the map turned out to show, which its key must explain.
struct MapTraits {
  bool has_numbers = false;  ///< The cells are large enough to show their numbers.
  bool has_several = false;  ///< Some cell belongs to several blocks, warps or threads.
  bool has_footprint = false;
};

/// Takes the room for the key and the counts from the bottom of `area`.
Rect cut_legend(const View& view, const Coloring& coloring, Rect& area);
/// Draws the key, and the counts up to the view's moment.
void draw_legend(Drawing& drawing, const View& view, const Coloring& coloring, MapTraits traits, Rect area);
/// The legend's counts of elements that are not zero, and any wrong value, as sentences.
std::string legend_words(const View& view, const Coloring& coloring);
/// Draws a colour ramp with the amounts at its two ends, and takes that room from the left of `line`.
void draw_ramp(Drawing& drawing, const Theme& theme, Rect& line, double least, double most,
               const std::function<Color(double share)>& color_at = ramp);

// These draw the marks for faults, on the map and in its legend. They differ in shape as well as colour, so
// that colour-blind readers can tell them apart.
void mark_missed(Drawing& drawing, const Theme& theme, const Rect& cell);
void mark_repeated(Drawing& drawing, const Theme& theme, const Rect& cell);
void mark_outside(Drawing& drawing, const Theme& theme, const Rect& cell);
void mark_wrong(Drawing& drawing, const Theme& theme, const Rect& cell);
void mark_padding(Drawing& drawing, const Theme& theme, const Rect& band);

/// The side of the smallest mark that is easily seen.
inline constexpr float least_mark = 8;
/// A rectangle, grown about its middle until neither side is shorter than `side`.
Rect at_least(const Rect& rect, float side);
/// Shrinks a cell to leave a gap around it, if it is large enough to spare one.
Rect with_gap(const Rect& rect);
float corner_radius(const Rect& cell);

/// Says, in the middle of an area, why there is nothing to draw.
void draw_notice(Drawing& drawing, const Theme& theme, const Rect& area, const std::string& heading,
                 const std::string& detail);

/// The verb for an operation: "reads", "writes" or "updates".
std::string_view verb(Op op);
/// A thread's threadIdx, as short as a cell needs it: "5", or "1,2" in a two-dimensional block.
std::string thread_label(const Launch& launch, std::uint32_t thread);
/// A thread's place in its block, such as "lane 5 of warp 1".
std::string lane_words(ThreadId thread);
/// Works out a thread's global index, as in "1 × 8 + 1 = 9", for each axis that the launch uses. Each sum
/// comes with its axis's letter.
std::vector<std::pair<char, std::string>> global_index_sums(const Launch& launch, ThreadId thread);

}  // namespace stridelab::views
