
#include <algorithm>

#include "presentation/top_bar.hpp"
#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

void draw_welcome(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  area = area.inset(8, 6);
  ui.text(area.cut_top(34), home_headline, ui.bold(22));
  ui.text(area.cut_top(24),
          "Ordinary .cu files, compiled by nvcc and run with no GPU. Drop one on this window to open it.",
          ui.muted(13.5F));
  Rect row = area.cut_bottom(32);
  offer_left(frame, row, go_on_offer(frame), Button::Look::primary);
  if (ui.button_left(row, {.name = "Watch a grid stride", .icon = Icon::play}))
    frame.send(opening_of_demonstration("grid-stride"));
}

void draw_lesson(Frame& frame, const Lesson& lesson, Rect row) {
  Ui& ui = frame.ui;
  const views::Theme& theme = ui.theme();
  const LessonProgress progress = frame.progress(lesson);
  if (ui.row(lesson.id, row)) frame.send(command::OpenLesson{lesson.id});
  row = row.inset(6, 0);
  const Rect disc{row.x, row.center().y - 11, 22, 22};
  const Color fill = progress.completed ? theme.good : theme.raised;
  ui.paint(views::Box{disc, fill, 11});
  progress.completed
      ? ui.icon(Icon::tick, disc.center(), views::ink_on(fill))
      : static_cast<void>(ui.text(disc, std::to_string(lesson.number), ui.bold(11.5F), Align::center));
  row.cut_left(32);
  ui.text(row.cut_right(50), lesson_progress_words(frame, lesson), ui.muted(12), Align::right);
  Rect bar = row.cut_right(56).inset(0, row.height / 2 - 2);
  const float step = bar.width / std::max<std::size_t>(lesson.steps.size(), 1);
  for (std::size_t i = 0; i < lesson.steps.size(); ++i) {
    ui.paint(
        views::Box{bar.cut_left(step).inset(0.7F, 0), i < progress.steps_passed ? theme.good : theme.border});
  }
  ui.text(row.inset(0, 4), lesson.title, ui.plain());
}

void draw_course(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  const auto& lessons = frame.snapshot.course->lessons();
  const Rect heading = area.cut_top(32);
  ui.text(heading, "The course", ui.bold(15));
  ui.text(heading, course_progress_words(frame), ui.muted(), Align::right);
  ui.scroll("lessons", area, [&](Rect& rest) {
    std::string_view part;
    for (const Lesson& lesson : lessons) {
      if (std::exchange(part, lesson.part) != lesson.part) {
        if (&lesson != &lessons.front()) rest.cut_top(10);
        ui.text(rest.cut_top(24).inset(6, 0), part, {ui.theme().accent, 12.5F, Font::bold});
      }
      draw_lesson(frame, lesson, rest.cut_top(32));
    }
  });
}

void draw_demonstrations(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  ui.text(area.cut_top(32), "Demonstrations", ui.bold(15));
  ui.scroll("demonstrations", area, [&](Rect& rest) {
    const auto& all = *frame.snapshot.demonstrations;
    const auto across = static_cast<std::size_t>(std::max(1.0F, rest.width / 260));
    const float pitch = (rest.width + 8) / across;
    for (std::size_t first = 0; first < all.size(); first += across) {
      const auto some = std::span(all).subspan(first, std::min(across, all.size() - first));
      float height = 0;
      for (const Demonstration& one : some)
        height = std::max(height, ui.paragraphs_height(pitch - 32, one.watch, ui.muted()));
      Rect band = rest.cut_top(height + 42);
      rest.cut_top(8);
      for (const Demonstration& one : some) {
        const std::string name = std::string(demonstration_prefix) + one.id;
        Rect card = band.cut_left(pitch - 8);
        band.cut_left(8);
        if (ui.row(name, card, ui.theme().raised)) frame.send(opening_of_demonstration(one.id));
        card = card.inset(12, 8);
        Rect title = card.cut_top(24);
        ui.icon(Icon::play, title.cut_right(12).center(), ui.theme().accent);
        ui.text(title, one.title, ui.bold());
        ui.write(card, one.watch, ui.muted());
      }
    }
  });
}

void draw_lectures(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  const Rect heading = area.cut_top(32);
  ui.text(heading, "Lectures", ui.bold(15));
  ui.text(heading, "F5 presents one, and Page Down goes to its next scene.", ui.muted(), Align::right);
  const std::vector<Lecture>& all = *frame.snapshot.lectures;
  const float pitch = (area.width + 8) / std::max<std::size_t>(all.size(), 1);
  area.cut_bottom(4);
  for (const Lecture& lecture : all) {
    const std::string name = std::string(lecture_prefix) + lecture.id;
    Rect card = area.cut_left(pitch - 8);
    area.cut_left(8);
    if (ui.row(name, card, ui.theme().raised)) frame.send(command::Open{name});
    card = card.inset(10, 7);
    ui.write(card, lecture.title, ui.bold());
    if (ui.paragraphs_height(card.width, lecture.summary, ui.muted()) <= card.height)
      ui.write(card, lecture.summary, ui.muted());
  }
}

void draw_recent(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  ui.text(area.cut_top(32), "Recent files", ui.bold(15));
  for (const std::filesystem::path path : frame.preferences.recent) {
    if (area.height < 26) break;
    Rect row = area.cut_top(26);
    if (ui.row(path.string(), row)) frame.send(reopening(frame.preferences, path));
    row = row.inset(6, 0);
    row.cut_left(12 + ui.text(row, path.filename().string(), ui.plain()));
    ui.text(row, path.parent_path().string(), ui.muted(12));
  }
}

}  // namespace

void draw_home(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  area = area.inset(std::max(0.0F, (area.width - 1500) / 2), 0);
  ui.panel("Welcome", area.cut_top(132), [&](Rect& inside) { draw_welcome(frame, inside); });
  area.cut_top(8);
  Rect left = area.cut_left(std::max(340.0F, area.width * 0.31F));
  area.cut_left(8);
  if (const std::size_t recent = std::min<std::size_t>(frame.preferences.recent.size(), left.height / 110);
      recent > 0) {
    ui.panel("Recent", left.cut_bottom(50 + 26 * recent), [&](Rect& inside) { draw_recent(frame, inside); });
    left.cut_bottom(8);
  }
  ui.panel("Course", left, [&](Rect& inside) { draw_course(frame, inside); });
  ui.panel("Lectures", area.cut_top(126), [&](Rect& inside) { draw_lectures(frame, inside); });
  area.cut_top(8);
  ui.panel("Demonstrations", area, [&](Rect& inside) { draw_demonstrations(frame, inside); });
}

}  // namespace stridelab::window
