#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "book/article.hpp"
#include "compile/compiler.hpp"
#include "course/lesson.hpp"
#include "pictures/views.hpp"
#include "session/stored.hpp"

// A chapter's figures. The window, the terminal, the site and `validate` all load, run and draw them here.
namespace stridelab::session {

/// A scene that stands in a chapter, with the run that it shows.
struct LiveFigure {
  Scene scene;  ///< Its settings follow the sliders, and its view follows the reader's clicks.
  std::filesystem::path program;
  std::string code;  ///< The scene's lines of the program, or else all of them.
  /// Why it cannot be drawn, as sentences for the reader. Empty if it can, or has yet to be run.
  std::string problem;
  std::shared_ptr<const views::Replay> replay;  ///< Null until a run has ended.

  /// Whether it has one of the window's panels: Picture, Memory, Timeline, Details or Code.
  bool shows(const std::string& panel) const;
  /// Returns where a slider stands. Unless the scene sets it, that is unknown until the program has run.
  std::optional<std::int64_t> value_of(const Slider& slider) const;
  /// Takes a new run, and finds the scene's chosen cell in it.
  void show(std::shared_ptr<const views::Replay> run);
};

/// Returns a figure for each of Article::figures. One that is missing or unfit has a `problem` and no
/// program.
std::vector<LiveFigure> load_figures(const Lesson& lesson, const book::Article& chapter);

/// Runs figures, and compiles each of their programs once. They always run on the simulator's default card,
/// since that is what their captions describe. Only one thread at a time may use it.
class FigureRunner {
 public:
  /// Throws an Error if the figure has no program, or that does not compile or cannot be run to its end.
  std::shared_ptr<const views::Replay> run(const LiveFigure& figure, const std::stop_token& stop);

 private:
  struct Built {
    CompileRequest request;
    Compilation compilation;
  };

  std::vector<Built> compilations_;
};

/// Returns the height that a figure needs. `view` is null before its first run, and the height is then a
/// guess.
float figure_height(const LiveFigure& figure, const views::View* view, float width);
/// `area` must have the figure's height. The background, which is not drawn, must be Theme::panel.
views::Drawing draw_figure(const LiveFigure& figure, const views::View& view, views::Rect area);
/// Puts what `draw_figure` draws into words.
std::vector<std::string> describe_figure(const LiveFigure& figure, const views::View& view);

/// A buffer's number may differ from run to run, so this finds the chosen cell's buffer again by its name. If
/// the shown launch has no such buffer, no cell is chosen.
void find_chosen_cell(views::ViewState& state, const views::Replay& replay, const std::string& buffer);

}  // namespace stridelab::session
