#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "course/features.hpp"
#include "session/commands.hpp"

// What the window and the web page say and offer, worked out from a snapshot. They differ only in how they
// lay it out. In all of its text, backticks mark code.
namespace stridelab::presentation {

/// The tabs under the code.
enum class Details : std::uint8_t { findings, output, input, counters, thread, gpu };

enum class Tone : std::uint8_t { plain, muted, good, note, warning, error };
Tone tone_of(Severity severity);

/// A button or a menu's item.
struct Offer {
  std::string name;  ///< Unique on the screen.
  session::command::Any command;
  std::string tip;                 ///< A button's tooltip, or the remark beside an item.
  std::string label;               ///< If empty, `name` is shown.
  std::optional<bool> selected;    ///< Absent unless it can be ticked or chosen.
  std::string key;                 ///< The window's shortcut for it.
  std::uint32_t line = 0;          ///< The line on which to put the editor's cursor afterwards, or 0.
  std::optional<Details> details;  ///< The tab to show afterwards.

  const std::string& words() const { return label.empty() ? name : label; }
};

struct MenuGroup {
  std::string heading;
  std::vector<Offer> items;
};

struct Paragraph {
  std::string text;  ///< An empty one is not shown.
  Tone tone = Tone::plain;
};

/// A finding, a hint or a remark. `tone` is that of its title, which may be empty.
struct Note {
  std::string title;
  Tone tone = Tone::plain;
  std::vector<Paragraph> paragraphs;
  std::vector<Offer> offers;
};

inline Note remark(std::string text, Tone tone = Tone::muted) {
  return {.paragraphs = {{std::move(text), tone}}};
}

/// A snapshot, with the views from which its pictures are drawn. The snapshot must outlive it.
struct Screen {
  Screen(const session::SessionSnapshot& shown, const views::Theme& theme);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  const session::SessionSnapshot& snapshot;
  std::optional<views::View> view;        ///< Absent until there is a run to show.
  std::optional<views::View> other_view;  ///< The other side of a comparison.

  const session::WorkbenchState& bench() const { return *snapshot.workbench; }
  const Lesson* lesson() const { return bench().subject.lesson; }
  const LessonProgress& progress(const Lesson& lesson) const { return snapshot.progress.at(lesson.id); }
  /// Whether the open lesson keeps back the controls that the course has not introduced yet.
  bool hides_controls() const;
  /// Whether to show a feature's controls. Its keys work either way.
  bool offers(Feature feature) const { return !hides_controls() || lesson()->features->contains(feature); }
  /// Returns the latest run of the user's own code, even while the pictures show an example, or null if none.
  const Recording* own_run() const {
    return view && bench().run.replay ? &bench().run.replay->recording() : nullptr;
  }

 private:
  views::ViewState other_state_;
};

}  // namespace stridelab::presentation
