// What a Workbench does only for a lesson: its checks, hints, question, examples and choice of picture.
#include <fmt/format.h>

#include <algorithm>

#include "recording/expected_results.hpp"
#include "replay/buffer_shapes.hpp"
#include "replay/expectations.hpp"
#include "session/workbench.hpp"
#include "support/files.hpp"
#include "text/prose.hpp"

namespace stridelab::session {
namespace {

bool is_check_of(const CheckResult& check, const Recording& run) {
  return check.status == CheckResult::Status::checked &&
         std::ranges::equal(check.compilation.program->sources, run.sources, {}, &SourceFile::text,
                            &SourceFile::text);
}

/// Returns the ticks that the lesson had when it was last checked, or null if it had none.
std::shared_ptr<const CheckResult> stored_verdicts(const Lesson& lesson, const LessonProgress& progress) {
  CheckResult result;
  for (const Step& step : lesson.steps) {
    const bool passed = progress.passed_steps.contains(step.title);
    result.steps.push_back(
        {result.steps.size() + 1, step.title, passed ? Outcome::passed : Outcome::waiting});
  }
  return result.steps_passed() > 0 ? std::make_shared<const CheckResult>(std::move(result)) : nullptr;
}

}  // namespace

void Workbench::apply(const command::ForLesson& command) {
  if (lesson() != nullptr) std::visit([this](const auto& one) { apply(one); }, command);
}

void Workbench::study_lesson_files() {
  LessonState& state = state_.lesson;
  state.has_solution = is_file(lesson()->solution);
  if (!is_file(lesson()->starter)) return;
  const std::string starter = read_text(lesson()->starter);
  state.is_untried = documents_->shown().text() == starter;
  for (const std::string_view line : lines_of(starter))
    state.starter_columns = std::max(state.starter_columns, line.size());
}

LessonState Workbench::lesson_state() const {
  LessonState state = state_.lesson;
  state.checking = checker_.busy() || runner_.compiling();
  state.solution_unlocked =
      workspace_.progress(*lesson()).completed || (state.check && state.check->passed());
  state.is_untried = state.is_untried && !runner_.state().failed_to_compile;
  state.preparing_example = example_ && example_->runner.busy();
  const auto& run = runner_.state().replay;
  if (!run || !state.check || !is_check_of(*state.check, run->recording())) {
    state.problem = "the lesson's steps have not been checked yet";
  } else if (const StepResult* step = state.check->next_step()) {
    state.problem = problem_with(*step);
  }
  return state;
}

void Workbench::start_check() {
  if (lesson() == nullptr) return;
  checker_.submit([this](const Worker::Signals& signals) -> Worker::Finish {
    auto check = std::make_shared<const CheckResult>(
        check_file(*lesson(), subject().path, {.illustrates_failures = true}, signals.stop));
    if (check->status == CheckResult::Status::cancelled) return nullptr;
    return [this, check] { take_check(check); };
  });
}

void Workbench::take_check(std::shared_ptr<const CheckResult> check) {
  notice_failure(notice_, [&] { workspace_.record_check(*lesson(), *check); });
  LessonState& state = state_.lesson;
  if (check->status == CheckResult::Status::checked) state.verdicts = check;
  if (!state.verdicts) state.verdicts = stored_verdicts(*lesson(), workspace_.progress(*lesson()));
  state.check = std::move(check);
  state.check_problem.clear();
  if (!state.verdicts) return;
  const StepResult* next = state.verdicts->next_step();
  const std::size_t current = next != nullptr ? next->number - 1 : state.verdicts->steps.size();
  // When the first step that does not pass changes, the steps panel unfolds the new one.
  if (std::exchange(state.current_step, current) != current) state.open_step = current;
}

void Workbench::apply(command::OpenStep open) { state_.lesson.open_step = open.step; }

bool Workbench::follow_open_step() {
  const std::size_t step = state_.lesson.open_step.value_or(followed_step_);
  if (std::exchange(followed_step_, step) == step) return false;
  const auto has_picture = [](const Step& each) { return !each.kernel.empty() || !each.buffer.empty(); };
  if (state_.shown && !playback_.playing() && std::ranges::any_of(lesson()->steps, has_picture)) {
    state_.view.moment.reset();
    select_lesson_launch();
  }
  return true;
}

void Workbench::apply(command::ShowFailure show) {
  const auto& check = state_.lesson.verdicts;
  if (!check || show.step >= check->steps.size() || !check->steps[show.step].recording) return;
  const StepResult& step = check->steps[show.step];
  apply(command::ShowExample{});
  apply(command::ShowFile{subject().path});
  state_.view.moment.reset();
  if (std::ranges::any_of(step.recording->results, is_expected, &HandedResult::name))
    state_.view = {.color_by = views::ColorBy::value, .looks = state_.view.looks};
  runner_.show([recording = step.recording] { return *recording; },
               {.parameters = step.parameters, .simulated_card = settings().simulated_card});
}

void Workbench::apply(command::ShowHint show) {
  const auto& check = state_.lesson.verdicts;
  if (!show.step && (!check || check->next_step() == nullptr)) {
    throw Error(check && !state_.lesson.is_out_of_date()
                    ? "Every step passes, so there is nothing to hint at."
                    : "Hints follow once the program compiles and runs.");
  }
  const std::size_t step = show.step.value_or(state_.lesson.current_step);
  if (step >= lesson()->steps.size()) throw Error(fmt::format("This lesson has no step {}.", step + 1));
  if (lesson()->steps[step].hints.empty()) throw Error("This lesson gives no hints.");
  notice_failure(notice_, [&] { workspace_.show_hint(*lesson(), step); });
}

void Workbench::apply(command::AnswerQuestion answer) {
  if (answer.choice >= lesson()->question.choices.size())
    throw Error(fmt::format("The question has no choice {}.", answer.choice + 1));
  notice_failure(notice_, [&] { workspace_.record_prediction(*lesson(), answer.choice); });
  apply(command::ShowExample{ExampleKind::question});
}

void Workbench::apply(command::ShowExample show) {
  example_.reset();
  choose_shown_run();
  if (!show.kind) {
    state_.lesson.is_untried = false;
    return;
  }
  const bool asks = show.kind == ExampleKind::question;
  if (asks) {
    RunSettings wanted = settings();
    wanted.parameters = lesson()->question.parameters;
    runner_.set(wanted);
  }
  Subject example = subject();
  example.path = asks ? lesson()->question.program : lesson()->solution;
  // A question's own program may hold a part of the solution too.
  example.hides_source = example.path != lesson()->starter && !lesson_state().solution_unlocked;
  // A hand-out for students may lack the example's file. The student's own run is then shown instead.
  if (!is_file(example.path)) return;
  example_ = std::make_unique<Example>(*show.kind, std::move(example), wake_);
  example_->runner.set(settings());
  example_->runner.start();
}

void Workbench::apply(command::ShowSolution) {
  if (!lesson_state().solution_unlocked) throw Error("The solution is shown once every step has passed.");
  if (!state_.lesson.has_solution) throw Error("This course comes without its solutions.");
  state_.listing = {std::string(solution_title), read_text(lesson()->solution)};
}

const PictureChoice& Workbench::lesson_picture() const {
  return state_.lesson.example == ExampleKind::question ? lesson()->question.picture : lesson()->opening;
}

/// Selects the launch or library call and the buffer that the lesson is about. It keeps a moment or a buffer
/// that the user has chosen, and selects neither if the student's run has an error, so that the error stays
/// in view.
void Workbench::select_lesson_launch() {
  const PictureChoice& picture = lesson_picture();
  const Recording& recording = state_.shown->recording();
  const bool by_step = &picture == &lesson()->opening && followed_step_ < lesson()->steps.size();
  const Step* step = by_step ? &lesson()->steps[followed_step_] : nullptr;
  const std::string& kernel = by_step && !step->kernel.empty() ? step->kernel : picture.kernel;
  const std::string& buffer = by_step && !step->buffer.empty() ? step->buffer : picture.buffer;
  const auto launch =
      std::ranges::find_if(recording.launches, [&](const Launch& one) { return is_called(one, kernel); });
  const bool shows_fault = (recording.has(Severity::error) || !state_.shown->unmet_expectations().empty()) &&
                           !state_.lesson.example;
  const LibraryCall* work = kernel.empty() ? recording.library_call_writing(buffer) : nullptr;
  if (!state_.view.moment && work != nullptr && !shows_fault) state_.view.moment = views::Moment{work->call};
  if (!state_.view.moment && launch != recording.launches.end() && !shows_fault)
    state_.view.moment =
        state_.view.shows_speed() ? views::Moment{launch->call} : state_.shown->rest_after(launch->call);
  if (state_.view.main_buffer.empty() && !shows_fault) state_.view.main_buffer = buffer;
  use_lesson_columns();
}

/// Lays buffers out in rows whose length is the value of a parameter that the lesson names. This applies only
/// where the launch does not reveal a row length, and the user has not set one.
void Workbench::use_lesson_columns() {
  const views::View shown = view();
  const auto& parameters = shown.recording.parameters;
  const auto length = std::ranges::find(parameters, lesson_picture().columns, &Parameter::name);
  if (shown.launch == nullptr || length == parameters.end() || length->value < 1) return;
  const std::uint64_t before = std::exchange(lesson_columns_, length->value);
  for (const BufferId id : shown.launch->buffers()) {
    const Buffer& buffer = shown.recording.buffers[id];
    const bool fits = shown.replay.shapes().of(shown.launch_id(), id).columns == 0 &&
                      buffer.elements() % lesson_columns_ == 0;
    std::uint64_t& columns = state_.view.looks[buffer.name].columns;
    if (columns == 0 || columns == before) columns = fits ? lesson_columns_ : 0;
  }
}

}  // namespace stridelab::session
