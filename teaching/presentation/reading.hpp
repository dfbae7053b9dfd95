#pragma once

#include "presentation/screen.hpp"

// What surrounds the text of a chapter, and its figures.
namespace stridelab::presentation {

/// "Lesson 5  ·  Threads", or empty for the glossary.
std::string chapter_kicker(const session::ReadingState& reading);
/// Absent unless the page has faults.
std::optional<Note> chapter_problems(const session::ReadingState& reading);
/// Absent unless a link led to this page.
std::optional<Offer> back_offer(const session::ReadingState& reading);
/// Absent unless a figure's program is open, while the lesson waits.
std::optional<Note> waiting_lesson_note(const Screen& screen);

/// A figure's caption, after its number.
book::RichText numbered_caption(const book::Block& figure);
bool is_linear(const Slider& slider);
/// What stands in place of a figure that has yet to be run or cannot be drawn. It is absent for any other.
std::optional<Note> figure_message(const session::LiveFigure& figure);
Offer open_figure_offer(std::size_t figure);
Offer reset_figure_offer(std::size_t figure);

}  // namespace stridelab::presentation
