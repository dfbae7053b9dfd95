#include "course/tutor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "course/prose.hpp"
#include "course/teacher.hpp"
#include "course/text_picture.hpp"
#include "runtime/run.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace stridelab {
namespace {

using namespace std::chrono_literals;

constexpr Limits picture_limits{
    .instructions = 100'000'000, .host_time = 5s, .host_idle_time = 5s, .output_bytes = 1 << 16};

}  // namespace

Tutor::Tutor(const Course& course, Workspace& workspace, TerminalStyle style, Voice say, std::stop_token stop)
    : course_(course), workspace_(workspace), style_(style), say_(std::move(say)), stop_(std::move(stop)) {}

void Tutor::open(std::string_view lesson) {
  const Lesson* chosen = lesson.empty() ? course_.find(workspace_.current_lesson()) : &course_.lesson(lesson);
  if (!workspace_.problem().empty()) say_(wrapped(workspace_.problem(), 0, style_.columns) + "\n");
  begin(chosen != nullptr ? *chosen : course_.lessons().front());
}

void Tutor::begin(const Lesson& lesson) {
  const fs::path file = workspace_.open(lesson);
  lesson_ = &lesson;
  checked_text_.reset();
  result_ = {};
  attempt([&] { workspace_.set_current_lesson(lesson); });
  say_(render_introduction(lesson, style_));
  attempt([&] { show_solutions_picture({}); });
  say_(fmt::format("\nOpen {} in your editor. It is checked each time you save.\n", file.string()));
}

void Tutor::look_for_changes() {
  std::string text;
  try {
    text = read_file(workspace_.path_of(*lesson_));
  } catch (const Error&) {
    return;  // Some editors remove a file for a moment as they save it.
  }
  if (text == checked_text_) return;
  checked_text_ = std::move(text);
  attempt([&] { check(); });
  prompt();
}

void Tutor::check() {
  say_("\nChecking…\n\n");
  result_ = check_file(*lesson_, workspace_.path_of(*lesson_), {}, stop_);
  say_(render_check(*lesson_, result_, style_));
  attempt([&] { workspace_.record_check(*lesson_, result_); });
  if (!result_.passed()) {
    show_next_step();
    return;
  }
  say_("\n" + render_debrief(*lesson_, style_));
  if (!workspace_.progress(*lesson_).prediction) say_("\n" + render_question(*lesson_, style_));
}

bool Tutor::obey(std::string_view command) {
  const std::size_t start = command.find_first_not_of(" \t\r");
  const char letter = start == std::string_view::npos
                          ? ' '
                          : static_cast<char>(std::tolower(static_cast<unsigned char>(command[start])));
  if (letter == 'q') return false;
  attempt([&] { act(letter); });
  if (checked_text_) prompt();
  return true;
}

void Tutor::act(char letter) {
  switch (letter) {
    case 'h': show_hint(); break;
    case 'm': show_run(); break;
    case 'n': go_on(); break;
    case 'p': say_("\n" + render_question(*lesson_, style_) + "\nType the number of your answer.\n"); break;
    case 'r': reset(); break;
    case 's': show_solution(); break;
    case ' ': show_next_step(); break;
    default:
      if (letter < '1' || letter - '0' > std::ssize(lesson_->question.choices))
        throw Error("That is not one of the commands.");
      predict(letter - '1');
  }
}

const StepResult* Tutor::next_step() const {
  const auto found = std::ranges::find_if(
      result_.steps, [](const StepResult& step) { return step.outcome != Outcome::passed; });
  return found == result_.steps.end() || result_.status != CheckResult::Status::checked ? nullptr : &*found;
}

void Tutor::show_next_step() const {
  const StepResult* step = next_step();
  if (step == nullptr) return;
  say_("\n" + render_step(*lesson_, step->number - 1, workspace_.progress(*lesson_).hints_shown[step->title],
                          style_));
}

void Tutor::show_hint() {
  const StepResult* step = next_step();
  if (step == nullptr)
    throw Error(result_.passed() ? "Every step passes, so there is nothing to hint at."
                                 : "Hints follow once the program compiles and runs.");
  if (workspace_.show_hint(*lesson_, step->number - 1) == 0) throw Error("This lesson gives no hints.");
  show_next_step();
}

void Tutor::show_run() const {
  if (!result_.compilation.program) throw Error("There is no run to show until the program compiles.");
  const StepResult* step = next_step();
  const bool failing = step != nullptr && step->recording;
  const Recording recording =
      failing ? *step->recording
              : run_program(*result_.compilation.program, {.limits = picture_limits}, stop_);
  say_(fmt::format("\nYour program's run{}:\n\n{}\n{}", failing ? ", with " + step->circumstances : "",
                   recording.output, terminal_report(recording, style_)));
  say_(text_picture(recording, lesson_->opening, style_));
}

void Tutor::show_solutions_picture(const ParameterValues& parameters) const {
  if (!fs::exists(lesson_->solution)) return;
  const Compilation compilation = compile({.files = {lesson_->solution}}, stop_);
  if (!compilation.program) return;
  const Recording recording =
      run_program(*compilation.program, {.parameters = parameters, .limits = picture_limits}, stop_);
  say_("\nThis is a run of the finished program:\n\n" + text_picture(recording, lesson_->opening, style_));
}

void Tutor::show_solution() const {
  if (!workspace_.progress(*lesson_).completed && !result_.passed())
    throw Error("The solution is shown once every step has passed.");
  if (!fs::exists(lesson_->solution)) throw Error("This course comes without its solutions.");
  say_("\n" + render_side_by_side(checked_text_.value_or(""), read_file(lesson_->solution), style_));
}

void Tutor::predict(std::size_t choice) {
  say_("\n" + render_prediction(*lesson_, choice, style_));
  workspace_.record_prediction(*lesson_, choice);
  show_solutions_picture(lesson_->question.parameters);
}

void Tutor::reset() {
  const std::optional<fs::path> kept = workspace_.reset(*lesson_);
  say_(kept ? fmt::format("The starter is back. Your old file is kept as {}\n", kept->string())
            : "The file is the starter already.\n");
}

void Tutor::go_on() {
  if (lesson_ == &course_.lessons().back()) throw Error("This is the last lesson of the course.");
  say_("\n");
  begin(*std::next(lesson_));
}

void Tutor::prompt() const {
  if (stop_.stop_requested()) return;
  say_(
      fmt::format("\nSave to check again, or type a letter and Enter:\n  {}  m map and findings  p predict  "
                  "r reset  n next lesson  q quit\n",
                  result_.passed() ? "s solution" : "h hint"));
}

void Tutor::attempt(const std::function<void()>& action) const {
  try {
    action();
  } catch (const Error& error) {
    say_(fmt::format("{}\n", error.what()));
  }
}

}  // namespace stridelab
