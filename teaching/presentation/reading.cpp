#include "presentation/reading.hpp"

#include <fmt/format.h>

#include <ranges>

namespace stridelab::presentation {

using namespace session;

std::string chapter_kicker(const ReadingState& reading) {
  const Lesson* lesson = reading.lesson;
  if (lesson == nullptr) return "";
  return fmt::format("Lesson {}{}", lesson->number, lesson->part.empty() ? "" : "  ·  " + lesson->part);
}

std::optional<Note> chapter_problems(const ReadingState& reading) {
  if (reading.article->problems.empty()) return std::nullopt;
  Note note{"This page has faults that its author should mend. You can do the lesson all the same."};
  for (const std::string& problem : reading.article->problems | std::views::take(5))
    note.paragraphs.push_back({problem});
  return note;
}

std::optional<Offer> back_offer(const ReadingState& reading) {
  if (reading.previous_title.empty()) return std::nullopt;
  return Offer{"Back from the end", command::GoBack{}, "", "Back to " + reading.previous_title};
}

std::optional<Note> waiting_lesson_note(const Screen& screen) {
  const auto& reading = screen.snapshot.reading;
  if (!reading || !reading->lesson_waits || screen.snapshot.presenting) return std::nullopt;
  Note note = remark(
      "This is your own copy of a program from the chapter. Your lesson is waiting, just as you left it.",
      Tone::plain);
  note.offers.push_back({"Back to the chapter", command::ShowChapter{}});
  return note;
}

book::RichText numbered_caption(const book::Block& figure) {
  book::RichText caption = figure.text;
  caption.insert(caption.begin(), {.text = fmt::format("Figure {}. ", figure.number), .is_strong = true});
  return caption;
}

bool is_linear(const Slider& slider) { return slider.most - slider.least <= 256; }

std::optional<Note> figure_message(const LiveFigure& figure) {
  if (figure.problem.empty())
    return figure.replay ? std::nullopt : std::optional(remark("Running the figure's program…"));
  return Note{.paragraphs = {{"This figure cannot be drawn, but the rest of the lesson does not need it.",
                              Tone::warning},
                             {figure.problem.substr(0, 600), Tone::muted}}};
}

Offer open_figure_offer(std::size_t figure) {
  return {fmt::format("Figure {}/open", figure + 1), command::OpenFigure{figure},
          "Edit and step through a copy of this program. Your lesson waits meanwhile",
          "Open in the workbench"};
}

Offer reset_figure_offer(std::size_t figure) {
  return {fmt::format("Figure {}/reset", figure + 1), command::ResetFigure{figure},
          "Go back to the figure that the caption describes", "Reset"};
}

}  // namespace stridelab::presentation
