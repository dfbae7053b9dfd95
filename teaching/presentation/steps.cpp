#include "presentation/steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace stridelab::presentation {

using namespace session;

namespace {

const StepResult* result_of(const Screen& screen, std::size_t step) {
  const auto& check = screen.bench().lesson.verdicts;
  return check && step < check->steps.size() ? &check->steps[step] : nullptr;
}

bool fails_untried(const Screen& screen, const StepResult& result) {
  return result.outcome == Outcome::failed && screen.bench().lesson.is_untried;
}

/// Returns a step's feedback, without any cause or hint that a finding gives too.
std::string brief_feedback(const Screen& screen, Feedback feedback) {
  if (screen.own_run() == nullptr) return feedback.text();
  for (const Finding& finding : screen.own_run()->findings) {
    if (feedback.why == finding.why) feedback.why.clear();
    if (feedback.hint == finding.hint) feedback.hint.clear();
  }
  return feedback.text();
}

StepMessage message_of(const Screen& screen, const StepResult& result, bool shows_findings) {
  const std::string text = shows_findings ? brief_feedback(screen, result.feedback) : result.feedback.text();
  StepMessage message;
  if (!result.circumstances.empty()) message.circumstances = "With " + result.circumstances + ":";
  if (result.outcome == Outcome::failed)
    message.headline = text.substr(0, std::min(text.find(". "), text.size() - 1) + 1);
  message.rest = trimmed(std::string_view(text).substr(message.headline.size()));
  if (!result.recording || screen.bench().lesson.is_out_of_date()) return message;
  message.show_run = {.name = "Show that run",
                      .command = command::ShowFailure{result.number - 1},
                      .tip = "Draws the smallest run that failed",
                      .line = result.line.known() && result.line.file == 0 ? result.line.line : 0,
                      .details = Details::findings};
  return message;
}

void add_hints(StepCard& card, const Screen& screen, std::size_t step) {
  const Step& described = screen.lesson()->steps[step];
  LessonProgress progress = screen.progress(*screen.lesson());
  const std::size_t shown = std::min(progress.hints_shown[described.title], described.hints.size());
  for (std::size_t i = 0; i < shown; ++i)
    card.hints.push_back({fmt::format("Hint {}", i + 1), Tone::warning, {{described.hints[i]}}});
  if (shown == described.hints.size() || outcome_of(screen, step) == Outcome::passed) return;
  card.next_hint = {.name = "Hint",
                    .command = command::ShowHint{step},
                    .label = fmt::format("Hint {} of {}", shown + 1, described.hints.size())};
}

}  // namespace

Outcome outcome_of(const Screen& screen, std::size_t step) {
  const StepResult* result = result_of(screen, step);
  return result != nullptr && !fails_untried(screen, *result) ? result->outcome : Outcome::waiting;
}

StepCard step_card(const Screen& screen, std::size_t step, bool shows_findings) {
  StepCard card;
  add_hints(card, screen, step);
  const StepResult* result = result_of(screen, step);
  if (result == nullptr) return card;
  if (fails_untried(screen, *result)) {
    card.waiting = {.rest = "Press Run to see what the starter still lacks."};
    return card;
  }
  card.criteria = result->criteria;
  if (result->feedback.what.empty()) return card;
  (result->outcome == Outcome::failed ? card.failure : card.waiting) =
      message_of(screen, *result, shows_findings);
  return card;
}

bool outcomes_are_old(const Screen& screen) {
  return screen.bench().lesson.checking || screen.bench().lesson.is_out_of_date();
}

std::uint32_t line_of_step(std::string_view code, std::size_t step) {
  const std::size_t comment = code.find(fmt::format("// Step {}:", step + 1));
  return comment == std::string::npos ? 0 : std::ranges::count(code.substr(0, comment), '\n') + 1;
}

std::string out_of_date_words(const Screen& screen) {
  if (!screen.bench().lesson.is_out_of_date()) return "";
  return screen.bench().run.failed_to_compile
             ? "Out of date: the steps are checked again once the code compiles."
             : "Out of date: these marks are from before your last edit.";
}

std::vector<std::string> check_problems(const Screen& screen) {
  const LessonState& state = screen.bench().lesson;
  std::vector<std::string> problems;
  if (!state.check_problem.empty()) problems.push_back(state.check_problem);
  if (state.check && state.check->unsupported)
    problems.push_back("The steps cannot be judged. " + state.check->unsupported->title + ".");
  return problems;
}

std::optional<Offer> solution_offer(const Screen& screen) {
  const LessonState& state = screen.bench().lesson;
  if (!state.has_solution || !state.solution_unlocked) return std::nullopt;
  return Offer{"Read the solution", command::ShowSolution{}};
}

std::optional<Note> debrief(const Screen& screen) {
  const LessonState& state = screen.bench().lesson;
  if (!state.verdicts || !state.verdicts->passed()) return std::nullopt;
  const Lesson* lesson = screen.lesson();
  Note note{
      state.is_out_of_date() ? "Every step passed" : "Every step passes", Tone::good, {{lesson->debrief}}};
  if (const auto solution = solution_offer(screen)) note.offers.push_back(*solution);
  if (lesson != &screen.snapshot.course->lessons().back())
    note.offers.push_back({"Next lesson", command::OpenLesson{(lesson + 1)->id}, (lesson + 1)->title});
  return note;
}

Outcome outcome_of_choice(const Screen& screen, std::size_t choice) {
  const auto chosen = screen.progress(*screen.lesson()).prediction;
  if (chosen && choice == screen.lesson()->question.answer) return Outcome::passed;
  return chosen == choice ? Outcome::failed : Outcome::waiting;
}

Offer question_run_offer() {
  return {.name = "See it",
          .command = command::ShowExample{ExampleKind::question},
          .label = "Show the run that answers it"};
}

}  // namespace stridelab::presentation
