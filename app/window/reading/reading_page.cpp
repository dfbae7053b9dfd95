// The page on which a chapter or the glossary is read, with its contents at the side.
#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>

#include "presentation/reading.hpp"
#include "window/reading/reading.hpp"

namespace stridelab::window {
namespace {

/// At the text's size, this holds about 90 characters, and a figure of 700 pixels.
constexpr float reading_width = 730;
constexpr float reading_size = 16;
constexpr float contents_width = 220;
constexpr float heading_margin = 18;

/// Forgets what belonged to another page, and notes where a link has led.
void follow_reading(ReadingView& view, const ReadingState& reading) {
  if (view.article != reading.article)
    view = {
        .article = reading.article, .jumps_seen = view.jumps_seen, .resumes_editing = view.resumes_editing};
  if (std::exchange(view.jumps_seen, reading.jumps) != reading.jumps && reading.jumps != 0)
    view.wanted_heading = reading.anchor;
}

void scroll_as_asked(Frame& frame) {
  ReadingView& view = frame.shell.reading;
  if (const auto anchor = std::exchange(view.wanted_heading, std::nullopt)) {
    const auto heading = view.heading_tops.find(*anchor);
    ImGui::SetScrollY(heading == view.heading_tops.end() ? 0 : heading->second - heading_margin);
    frame.shell.wants_frame = true;
  } else if (const float pages = std::exchange(view.pages_to_scroll, 0); pages != 0) {
    ImGui::SetScrollY(std::max(0.0F, ImGui::GetScrollY() + std::round(pages * ImGui::GetWindowHeight())));
    frame.shell.wants_frame = true;
  }
  view.scrolled = ImGui::GetScrollY();
}

void draw_title(Frame& frame, Rect& area) {
  Ui& ui = frame.ui;
  const ReadingState& reading = *frame.snapshot.reading;
  area.cut_top(26);
  if (reading.lesson != nullptr) ui.text(area.cut_top(24), chapter_kicker(reading), ui.muted(13.5F));
  draw_rich_text(frame, {{reading.article->title}}, area, ui.bold(32));
  area.cut_top(16);
  const std::optional<Note> problems = chapter_problems(reading);
  if (!problems) return;
  ui.card(area, views::mix(ui.theme().panel, ui.theme().warning, 0.14F), [&](Rect& inside) {
    ui.write(inside, problems->title, ui.bold());
    write_paragraphs(ui, *problems, inside);
  });
  area.cut_top(16);
}

/// Ends the lesson's own chapter with its steps, and any other page with the way back.
void draw_ending(Frame& frame, Rect& area) {
  Ui& ui = frame.ui;
  const ReadingState& reading = *frame.snapshot.reading;
  area.cut_top(36);
  if (const auto back = back_offer(reading)) {
    Rect row = area.cut_top(32);
    return offer_left(frame, row, back);
  }
  ui.card(area, views::mix(ui.theme().panel, ui.theme().accent, 0.12F), [&](Rect& inside) {
    inside = inside.inset(10, 8);
    ui.text(inside.cut_top(32), "The exercise", ui.bold(20));
    int number = 0;
    for (const Step& step : reading.own_lesson->steps) {
      inside.cut_top(3);
      ui.write(inside, fmt::format("{}.  {}", ++number, step.title), ui.plain(15));
    }
    inside.cut_top(14);
    Rect row = inside.cut_top(32);
    if (ui.button_left(row, {"Start the exercise", "", Button::Look::primary})) toggle_chapter(frame);
    ui.text(row.inset(8, 0), "F4 brings you back to this chapter at any time.", ui.muted(13.5F));
    inside.cut_top(8);
  });
}

void draw_contents(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  ReadingView& view = frame.shell.reading;
  const ReadingState& reading = *frame.snapshot.reading;
  std::vector<std::pair<std::string, std::string>> entries{{"", reading.article->title}};
  std::size_t current = 0;
  for (const book::Block& block : reading.article->blocks) {
    if (block.kind != book::Block::Kind::heading || block.number > 2) continue;
    entries.emplace_back(block.name, plain_text(block.text));
    const auto top = view.heading_tops.find(block.name);
    if (top != view.heading_tops.end() && top->second < view.scrolled + 4 * heading_margin)
      current = entries.size() - 1;
  }
  area.cut_top(26);
  if (reading.lesson != nullptr) {
    Rect foot = area.cut_bottom(Ui::control_height + 8).inset(0, 4);
    if (ui.button_left(foot, {"Glossary", "Every term of the course"}))
      frame.send(command::FollowLink{{book::Link::Kind::glossary}});
  }
  ui.scroll("contents", area, [&](Rect& rest) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const auto& [anchor, title] = entries[i];
      Rect row = rest.cut_top(ui.paragraphs_height(rest.width - 18, title, ui.plain(13)) + 10);
      if (ui.row("Contents/" + anchor, row)) view.wanted_heading = anchor;
      ui.paint(views::Box{Rect(row).cut_left(2), i == current ? ui.theme().accent : ui.theme().raised});
      row = row.inset(4, 5);
      row.cut_left(10);
      ui.write(row, title, i == current ? ui.plain(13) : ui.muted(13));
    }
  });
}

}  // namespace

void toggle_chapter(Frame& frame) {
  if (!frame.snapshot.reading || frame.snapshot.presenting) return;
  const bool opens = !frame.snapshot.shows_chapter();
  bool& resumes_editing = frame.shell.reading.resumes_editing;
  if (opens && !frame.snapshot.reading->lesson_waits) resumes_editing = frame.state().editing;
  if (!opens && std::exchange(resumes_editing, false)) frame.state().focuses_editor = true;
  frame.send(command::ShowChapter{opens});
}

void draw_waiting_lesson(Frame& frame, Rect& area) {
  const std::optional<Note> note = waiting_lesson_note(frame);
  if (!note) return;
  Ui& ui = frame.ui;
  Rect bar = area.cut_top(36);
  area.cut_top(8);
  ui.paint(views::Box{bar, views::mix(ui.theme().panel, ui.theme().accent, 0.18F), 8});
  bar = bar.inset(6, 4);
  if (ui.button_left(bar, {note->offers.front().name, "F4", Button::Look::primary})) toggle_chapter(frame);
  ui.text(bar.inset(6, 0), note->paragraphs.front().text, ui.plain());
}

void draw_reading_page(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  const ReadingState& reading = *frame.snapshot.reading;
  ReadingView& view = frame.shell.reading;
  follow_reading(view, reading);
  ui.panel("Chapter", area, [&](Rect& inside) {
    const float middle = inside.center().x;
    if (inside.width > reading_width + contents_width + 60) {
      inside.cut_left(std::max(6.0F, (inside.width - reading_width) / 2 - contents_width - 60));
      draw_contents(frame, inside.cut_left(contents_width));
      inside.cut_left(24);
    }
    // Each page scrolls under its own name, and so ImGui keeps the reader's place in it.
    const std::string name = reading.lesson != nullptr ? "chapter " + reading.lesson->id : "glossary";
    ui.scroll(name.c_str(), inside, [&](Rect& rest) {
      view.top = rest.y;
      view.width = std::min(reading_width, rest.width);
      rest.x = std::round(std::clamp(middle - view.width / 2, rest.x, rest.right() - view.width));
      rest.width = view.width;
      draw_title(frame, rest);
      draw_blocks(frame, reading.article->blocks, rest, ui.plain(reading_size));
      draw_ending(frame, rest);
      rest.cut_top(40);
      scroll_as_asked(frame);
    });
  });
}

}  // namespace stridelab::window
