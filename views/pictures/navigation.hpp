#pragma once

#include "pictures/views.hpp"

// How clicks and keys change a ViewState. Each function also takes the View that was last drawn from the
// state.
namespace stridelab::views {

/// Selects what was clicked. A cell also selects the thread that touched it, and an access goes to its
/// moment.
void choose(ViewState& state, const View& view, const Target& target);
/// The thread to highlight while the pointer is over a target.
std::optional<ThreadId> thread_behind(const View& view, const Target& target);
/// The source line behind a target: the one that last touched a cell, allocated a buffer, or made a call.
SourceLine line_behind(const View& view, const Target& target);

/// Goes to a finding's moment, cell and threads.
void show_finding(ViewState& state, const Replay& replay, const Finding& finding);

/// Zooms by `factor`, keeping the element under `pivot` where it is. Zooming in makes its buffer the main
/// one.
void zoom(ViewState& state, const View& view, const GridPlacement& grid, double factor, Point pivot);
/// Where the main buffer is among `grids`, or null.
const GridPlacement* main_grid(const View& view, std::span<const GridPlacement> grids);
/// Zooms the main buffer around the chosen cell or, beside a picture of speed, the timeline.
void zoom_main(ViewState& state, const View& view, std::span<const GridPlacement> grids, double factor);
/// Stretches a timeline that is to scale by `factor`. A factor of 0 fits the whole of it.
void zoom_time(ViewState& state, double factor);
/// Drags the cells by `by`.
void pan(ViewState& state, const View& view, const GridPlacement& grid, Point by);
/// Moves the selection by this many columns and rows, and scrolls to keep it in view.
void move_cell(ViewState& state, const View& view, const GridPlacement& grid, int columns, int rows);
/// Moves the selection by this many threads. During a prediction, it moves the guess instead.
void move_thread(ViewState& state, const View& view, std::int64_t by);

/// Hides the map, and asks who touches the selected cell. If none is selected, or a question has just been
/// asked, it picks a cell.
void start_prediction(ViewState& state, const View& view);
void reveal(ViewState& state, const View& view);

/// Colours by value if the run has images or wrong values to show. It is for a viewer who has not chosen.
void choose_first_coloring(ViewState& state, const Replay& replay);

/// The buffer that plays the same part in another run. It has the same name or, failing that, the same
/// position in the launch's list of buffers.
std::optional<BufferId> counterpart(const View& from, BufferId buffer, const View& in);
/// The state that shows the same things in another run.
ViewState translated(const View& from, const Replay& to);

/// Moves a state along the timeline as time passes.
class Playback {
 public:
  bool playing() const { return playing_; }
  /// Starts playing. With no moment chosen it replays the shown launch from its start, at the last moment it
  /// replays the whole program, and anywhere else it carries on.
  void play(ViewState& state, const Replay& replay);
  void pause(ViewState& state);
  /// Moves on by `seconds`. Playing stops by itself on reaching the resting moment or the last one.
  void advance(ViewState& state, const Replay& replay, double seconds);

 private:
  bool playing_ = false;
  double spent_ = 0;  ///< Seconds spent at the present moment.
};

}  // namespace stridelab::views
