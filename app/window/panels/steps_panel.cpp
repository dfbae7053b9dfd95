#include <fmt/format.h>
#include <imgui.h>

#include "presentation/steps.hpp"
#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

constexpr Button::Look outlined = Button::Look::outlined;

Color color_of(const views::Theme& theme, Outcome outcome) {
  return outcome == Outcome::passed ? theme.good : outcome == Outcome::failed ? theme.bad : theme.muted;
}

Icon icon_of(Outcome outcome) {
  return outcome == Outcome::passed ? Icon::tick : outcome == Outcome::failed ? Icon::cross : Icon::waiting;
}

void offer_below(Frame& frame, Rect& area, const std::optional<Offer>& offer, Button::Look look = outlined) {
  if (!offer) return;
  area.cut_top(8);
  Rect row = area.cut_top(Ui::control_height);
  offer_left(frame, row, offer, look);
}

void draw_step_title(Frame& frame, std::size_t step, Rect& area, bool open) {
  Ui& ui = frame.ui;
  const Outcome outcome = outcome_of(frame, step);
  const std::string& title = frame.lesson()->steps[step].title;
  const TextStyle style = open ? ui.bold(14) : ui.plain(14);
  Rect row = area.cut_top(ui.paragraphs_height(area.width - 50, title, ui.bold(14)) + 14);
  if (ui.row(fmt::format("Step {}", step + 1), row.inset(-6, 0)))
    frame.send(command::OpenStep{open ? std::nullopt : std::optional(step)});
  const Color color =
      views::mix(color_of(ui.theme(), outcome), ui.theme().panel, outcomes_are_old(frame) ? 0.5F : 0);
  const Rect disc{row.cut_left(32).x, row.y + 5, 24, 24};
  const Color fill = outcome == Outcome::waiting ? ui.theme().border : color;
  ui.paint(views::Box{disc, fill, 12});
  ui.text(disc, std::to_string(step + 1), {views::ink_on(fill), 13, Font::bold}, Align::center);
  ui.icon(icon_of(outcome), {row.cut_right(18).center().x + 3, disc.center().y}, color);
  row.cut_top(7);
  ui.write(row, title, style);
}

void draw_criteria(Ui& ui, const std::vector<Criterion>& criteria, Rect& area) {
  if (!criteria.empty()) area.cut_top(8);
  for (const Criterion& criterion : criteria) {
    ui.icon(icon_of(criterion.outcome), {area.x + 6, area.y + 10}, color_of(ui.theme(), criterion.outcome));
    Rect words{area.x + 19, area.y, area.width - 19, area.height};
    ui.write(words, criterion.name, criterion.outcome == Outcome::waiting ? ui.muted(13) : ui.plain(13));
    area.cut_top(words.y - area.y + 1);
  }
}

void draw_message(Frame& frame, const StepMessage& message, Rect& area) {
  Ui& ui = frame.ui;
  ui.write(area, message.circumstances, ui.muted(12));
  ui.write(area, message.headline, {ui.theme().bad, 13, Font::bold});
  ui.write(area, message.rest, message.headline.empty() ? ui.muted(13) : ui.plain(12.5F));
  offer_below(frame, area, message.show_run);
}

void draw_hints(Frame& frame, const StepCard& card, Rect& area) {
  Ui& ui = frame.ui;
  for (const Note& hint : card.hints) {
    area.cut_top(8);
    ui.text(area.cut_top(18), hint.title, {tone_color(ui.theme(), hint.tone), 12, Font::bold});
    write_paragraphs(ui, hint, area);
  }
  offer_below(frame, area, card.next_hint);
}

void draw_step(Frame& frame, std::size_t step, bool open, Rect& area) {
  Ui& ui = frame.ui;
  if (!open) {
    Rect inside = area.inset(10, 0);
    draw_step_title(frame, step, inside, false);
    area.cut_top(inside.y - area.y + 2);
    return;
  }
  ui.card(area, ui.theme().raised, [&](Rect& inside) {
    draw_step_title(frame, step, inside, true);
    inside.cut_top(2);
    const StepCard card = step_card(frame, step, frame.panels().contains("Details"));
    if (card.failure) {
      draw_message(frame, *card.failure, inside);
      inside.cut_top(10);
    }
    ui.write(inside, frame.lesson()->steps[step].text, ui.plain(13));
    draw_criteria(ui, card.criteria, inside);
    if (card.waiting) {
      inside.cut_top(8);
      draw_message(frame, *card.waiting, inside);
    }
    draw_hints(frame, card, inside);
  });
  area.cut_top(4);
}

void draw_question(Frame& frame, Rect& area) {
  Ui& ui = frame.ui;
  const Lesson& lesson = *frame.lesson();
  const Question& question = lesson.question;
  const auto chosen = frame.progress(lesson).prediction;
  ui.text(area.cut_top(26), question_title, ui.bold(14));
  ui.write(area, question.text, ui.plain(13));
  for (std::size_t i = 0; i < question.choices.size(); ++i) {
    area.cut_top(5);
    const Rect row =
        area.cut_top(ui.paragraphs_height(area.width - 36, question.choices[i], ui.plain(13)) + 8);
    if (!chosen && ui.row(fmt::format("Choice {}", i + 1), row, ui.theme().raised))
      frame.send(command::AnswerQuestion{i});
    Rect words = row.inset(8, 4);
    const Point mark{words.cut_left(20).x + 5, row.y + 14};
    const Outcome outcome = outcome_of_choice(frame, i);
    ui.icon(icon_of(outcome), mark, color_of(ui.theme(), outcome));
    ui.write(words, question.choices[i], ui.plain(13));
  }
  if (!chosen) return;
  area.cut_top(6);
  ui.write(area, question.explanation, ui.plain(13));
  offer_below(frame, area, question_run_offer(), Button::Look::raised);
}

void draw_introductions(Frame& frame, Rect& area) {
  Ui& ui = frame.ui;
  const std::vector<Feature>& features = frame.lesson()->introduces;
  if (features.empty()) return;
  ui.text(area.cut_top(26), "New in the window", ui.bold(14));
  for (const Feature feature : features) {
    ui.write(area, description_of(feature).introduction, ui.plain(13));
    area.cut_top(5);
  }
}

void draw_debrief(Frame& frame, const Note& note, Rect& area) {
  Ui& ui = frame.ui;
  ui.text(area.cut_top(28), note.title, {tone_color(ui.theme(), note.tone), 14, Font::bold});
  write_paragraphs(ui, note, area);
  for (const Offer& offer : note.offers) {
    const bool goes_on = std::holds_alternative<command::OpenLesson>(offer.command);
    offer_below(frame, area, offer, goes_on ? Button::Look::primary : outlined);
  }
}

/// Scrolls the editor to a newly opened step's "Step N:" comment, unless the student is typing.
void scroll_to_step(Frame& frame, std::size_t step) {
  if (std::exchange(frame.state().followed_step, step) == step) return;
  frame.shell.wants_frame = true;
  if (ImGui::GetIO().WantTextInput || frame.bench().listing) return;
  if (const std::uint32_t line = line_of_step(frame.state().code.text(), step); line != 0)
    frame.state().editor.scroll_to_line(line);
}

void draw_inset(Rect& area, const Ui::Contents& contents) {
  Rect inside = area.inset(10, 0);
  contents(inside);
  if (inside.y > area.y) area.cut_top(inside.y - area.y + 10);
}

}  // namespace

void draw_steps_panel(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  const Lesson& lesson = *frame.lesson();
  const LessonState& state = frame.bench().lesson;
  if (state.open_step && (state.check || state.open_step != 0)) scroll_to_step(frame, *state.open_step);

  // This stands below the steps, so that they do not move with each slip in typing.
  if (const std::string words = out_of_date_words(frame); !words.empty()) {
    const TextStyle style{ui.theme().warning, 13};
    Rect foot = area.cut_bottom(ui.paragraphs_height(area.width, words, style) + 6);
    foot.cut_top(6);
    ui.write(foot, words, style);
  }
  if (frame.snapshot.reading) {
    if (ui.button(area.cut_top(Ui::control_height + 4).inset(0, 2),
                  {.name = "Read the chapter", .look = outlined, .label = "Read the chapter  (F4)"}))
      toggle_chapter(frame);
    area.cut_top(2);
  }
  area = {area.x - 6, area.y, area.width + 6, area.height};
  ui.scroll("steps", area, [&](Rect& rest) {
    rest.cut_top(4);
    // A lesson with no chapter has a short introduction, which moves below the steps once the first passes.
    const bool under_way = state.current_step > 0;
    const auto introduce = [&] {
      if (!frame.snapshot.reading)
        draw_inset(rest, [&](Rect& inside) { ui.write(inside, lesson.why, ui.plain(13)); });
    };
    if (!under_way) introduce();
    draw_inset(rest, [&](Rect& inside) {
      for (const std::string& problem : check_problems(frame))
        ui.write(inside, problem, {ui.theme().warning, 13});
    });
    for (std::size_t step = 0; step < lesson.steps.size(); ++step)
      draw_step(frame, step, step == state.open_step, rest);
    rest.cut_top(8);
    if (const std::optional<Note> note = debrief(frame)) {
      ui.card(rest, views::mix(ui.theme().panel, ui.theme().good, 0.12F),
              [&](Rect& inside) { draw_debrief(frame, *note, inside); });
      rest.cut_top(8);
    } else {
      draw_inset(rest, [&](Rect& inside) { offer_below(frame, inside, solution_offer(frame)); });
    }
    if (under_way) introduce();
    draw_inset(rest, [&](Rect& inside) { draw_introductions(frame, inside); });
    if (!lesson.question.text.empty()) draw_inset(rest, [&](Rect& inside) { draw_question(frame, inside); });
  });
}

}  // namespace stridelab::window
