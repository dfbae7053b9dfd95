#include "authoring/validate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "authoring/chapter_check.hpp"
#include "authoring/known_answers.hpp"
#include "authoring/task_pool.hpp"
#include "compile/explanations.hpp"
#include "course/case_run.hpp"
#include "course/check.hpp"
#include "course/lesson_build.hpp"
#include "runtime/run.hpp"
#include "support/cache_folder.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "text/text_picture.hpp"

namespace stridelab {
namespace {

constexpr std::uint64_t seeds = 3;
constexpr std::size_t hints_a_step = 3;
constexpr std::ptrdiff_t fewest_wrong_answers = 3;

// The checks that follow report a fault by throwing an Error.
CheckResult checked(const Lesson& lesson, const fs::path& file, std::uint64_t seed,
                    const std::stop_token& stop) {
  CheckResult result = check_file(lesson, file, {.seed = seed}, stop);
  if (result.status == CheckResult::Status::cancelled) throw Error("It was interrupted.");
  if (result.status == CheckResult::Status::compile_error)
    throw Error("It does not compile:\n" + result.compilation.log);
  if (result.unsupported) throw Error("The lab cannot run it. " + result.unsupported->message());
  return result;
}

// Runs the program as a student first sees it, with its own data and its default parameters.
Recording plain_run(const Lesson& lesson, const CheckResult& result, const ParameterValues& values,
                    const std::stop_token& stop) {
  return run_for_lesson(lesson, *result.compilation.program, {.parameters = values}, stop);
}

void require_clean(const Recording& recording, std::string_view when) {
  for (const Finding& finding : recording.findings) {
    if (finding.severity != Severity::note)
      throw Error(fmt::format("{}: {}. {}", when, finding.title, finding.what));
  }
  if (recording.exit_code != 0)
    throw Error(fmt::format("{} it exits with status {}.", when, recording.exit_code));
}

void require_sliders(const Lesson& lesson, const Recording& recording) {
  for (const Slider& slider : lesson.sliders) {
    const auto asked = std::ranges::find(recording.parameters, slider.name, &Parameter::name);
    if (asked == recording.parameters.end() || asked->value < slider.least || asked->value > slider.most) {
      throw Error(fmt::format("It has no lab::param \"{}\" within that slider's range.", slider.name));
    }
  }
  for (const auto& [name, value] : lesson.question.parameters) {
    if (std::ranges::count(lesson.sliders, name, &Slider::name) == 0) {
      throw Error(fmt::format("The question sets \"{}\", which has no slider.", name));
    }
  }
}

// An existing assignment, which is a lesson with cases, is not held to the conventions of the lab's own
// lessons.
void require_conventions(const Lesson& lesson, const std::vector<KnownAnswer>& answers) {
  const bool has_hints = !lesson.steps.front().hints.empty();
  const std::string starter = read_text(lesson.starter);
  for (std::size_t index = 0; index < lesson.steps.size(); ++index) {
    const Step& step = lesson.steps[index];
    if (step.hints.size() != (has_hints ? hints_a_step : 0)) {
      throw Error(fmt::format("Step '{}' needs {} hints, unless no step has any.", step.title, hints_a_step));
    }
    if (starter.find(fmt::format("Step {}", index + 1)) == std::string::npos) {
      throw Error(
          fmt::format("starter.cu needs a comment with \"Step {}\" to mark that step's gap.", index + 1));
    }
  }
  if (std::ranges::count(answers, true, &KnownAnswer::right) == 0 ||
      std::ranges::count(answers, false, &KnownAnswer::right) < fewest_wrong_answers) {
    throw Error(
        fmt::format("answers.toml needs one [[right]] answer and {} [[wrong]] ones.", fewest_wrong_answers));
  }
}

void try_text(const Lesson& lesson, const std::vector<KnownAnswer>& answers) {
  if (!is_file(lesson.solution))
    throw Error(fmt::format("There is no {}. Put a finished program there, to test the steps with.",
                            lesson.solution.string()));
  if (!lesson.has_cases()) require_conventions(lesson, answers);
  const std::vector<std::string> stale = entries_without_mutants(
      read_harmless_mutants(lesson), mutants_of(read_text(lesson.solution), read_text(lesson.starter)));
  if (!stale.empty()) throw Error(stale.front());
}

std::string try_starter(const Lesson& lesson, const std::stop_token& stop) {
  // The gaps in an existing assignment may well keep its starter from compiling.
  if (lesson.has_cases() && !compile_for_lesson(lesson, {.files = {lesson.starter}}, stop).program)
    return "It does not compile yet.";
  const CheckResult result = checked(lesson, lesson.starter, 0, stop);
  for (const StepResult& step : result.steps) {
    if (step.outcome == Outcome::passed) throw Error(fmt::format("It already passes '{}'.", step.title));
  }
  const Recording recording = plain_run(lesson, result, {}, stop);
  if (recording.ending != Ending::exited && !lesson.has_cases()) throw Error("It does not run to its end.");
  require_sliders(lesson, recording);
  return result.steps.front().summary();
}

void require_modern_cpp(const Program& program) {
  for (const Finding& note : program.findings) {
    if (!note.title.starts_with(joined_string) || !note.line.known()) continue;
    throw Error(fmt::format(
        "It builds only as C++03, so an answer that uses `auto` or `nullptr` would not compile. At line {} "
        "of "
        "{}, or in a macro that is used there, put a space between the string and the name that follows it.",
        note.line.line, program.sources[note.line.file].path));
  }
}

void try_right(const Lesson& lesson, const fs::path& file, const std::stop_token& stop) {
  CheckResult result;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    result = checked(lesson, file, seed, stop);
    if (const StepResult* step = result.next_step()) {
      throw Error(fmt::format("With seed {} it does not pass '{}'. {}", seed, step->title, step->summary()));
    }
  }
  require_modern_cpp(*result.compilation.program);
  // The check has already run each case, and has judged its findings and its exit status.
  if (lesson.has_cases()) return;
  require_clean(plain_run(lesson, result, {}, stop), "Run as it is");
  require_clean(plain_run(lesson, result, lesson.question.parameters, stop),
                "Run with the question's values");
}

void require_picture(const Recording& recording, const PictureChoice& picture, std::string_view whose) {
  if (picture.kernel.empty() && recording.library_call_writing(picture.buffer) != nullptr) return;
  if (picture.kernel.empty() && recording.launches.empty() && !recording.library_calls.empty()) {
    if (picture.buffer.empty()) return;
    throw Error(fmt::format("{} names the buffer \"{}\", which no call writes.", whose, picture.buffer));
  }
  const auto launch = std::ranges::find_if(recording.launches, [&](const Launch& candidate) {
    return picture.kernel.empty() || candidate.kernel == picture.kernel;
  });
  if (launch == recording.launches.end())
    throw Error(fmt::format("{} needs a launch of the kernel \"{}\".", whose, picture.kernel));
  if (!picture.buffer.empty() && use_of(recording, *launch, picture.buffer) == nullptr) {
    throw Error(fmt::format("{} names the buffer \"{}\", which {} never touches.", whose, picture.buffer,
                            launch->kernel));
  }
}

void try_pictures(const Lesson& lesson, const std::stop_token& stop) {
  const auto run = [&](const fs::path& file, const ParameterValues& values) {
    const Compilation compilation = compile_for_lesson(lesson, {.files = {file}}, stop);
    if (!compilation.program) throw Error(file.string() + " does not compile:\n" + compilation.log);
    return run_for_lesson(lesson, *compilation.program, {.parameters = values}, stop);
  };
  const Recording finished = run(lesson.solution, {});
  require_picture(finished, lesson.opening, "The opening picture");
  for (const Step& step : lesson.steps) {
    if (step.kernel.empty() && step.buffer.empty()) continue;
    const std::vector<std::size_t>& cases = step.rules.cases;
    require_picture(
        cases.empty() ? finished : run(lesson.solution, {{case_parameter, cases.front() + 1}}),
        {.kernel = step.kernel.empty() ? lesson.opening.kernel : step.kernel, .buffer = step.buffer},
        fmt::format("Step '{}'", step.title));
  }
  const Question& question = lesson.question;
  if (question.text.empty()) return;
  require_picture(run(question.program, question.parameters), question.picture, "The question's picture");
}

std::string try_wrong(const Lesson& lesson, const KnownAnswer& answer, const fs::path& file,
                      const std::stop_token& stop) {
  const CheckResult result = checked(lesson, file, 0, stop);
  const StepResult* step = result.next_step();
  if (step == nullptr) throw Error("It passes every step.");
  std::string message = step->summary();
  if (step->title != answer.step || step->outcome != Outcome::failed) {
    throw Error(fmt::format("It should fail '{}', but {} '{}'. {}", answer.step,
                            step->outcome == Outcome::failed ? "fails" : "waits at", step->title, message));
  }
  if (message.find(answer.says) == std::string::npos) {
    throw Error(fmt::format("Its message lacks \"{}\". {}", answer.says, message));
  }
  for (const StepResult& later : result.steps) {
    if (later.outcome != Outcome::passed && std::ranges::count(answer.spares, later.title) != 0) {
      throw Error(fmt::format("It should still pass '{}'. {}", later.title, later.summary()));
    }
  }
  return message;
}

std::string try_answer(const Lesson& lesson, const KnownAnswer& answer, const std::stop_token& stop) {
  const TemporaryFolder folder(scratch_folder());
  const fs::path file = write_answer(lesson, answer.source, folder.path());
  if (!answer.right) return try_wrong(lesson, answer, file, stop);
  try_right(lesson, file, stop);
  return {};
}

using Task = TaskPool<Trial>::Task;

Task task(std::string name, std::function<std::string()> attempt) {
  return Task([name = std::move(name), attempt = std::move(attempt)]() -> Trial {
    try {
      return {.name = name, .message = attempt()};
    } catch (const Error& error) {
      return {.name = name, .fault = error.what()};
    }
  });
}

std::string try_chapter(const Course& course, const Lesson& lesson, const std::stop_token& stop) {
  const std::vector<std::string> faults = chapter_faults(course, lesson, stop);
  if (!faults.empty()) throw Error(fmt::to_string(fmt::join(faults, "\n")));
  return {};
}

void plan(const Lesson& lesson, std::vector<Task>& tasks, const std::stop_token& stop) {
  std::vector<KnownAnswer> answers;
  try {
    answers = read_known_answers(lesson);
    try_text(lesson, answers);
  } catch (const Error& error) {
    tasks.push_back(task("files", [error]() -> std::string { throw error; }));
    return;
  }
  tasks.push_back(task("starter", [&] { return try_starter(lesson, stop); }));
  tasks.push_back(task("solution", [&] {
    try_right(lesson, lesson.solution, stop);
    try_pictures(lesson, stop);
    return std::string();
  }));
  for (const KnownAnswer& answer : answers) {
    tasks.push_back(task((answer.right ? "right: " : "wrong: ") + answer.name,
                         [&, answer] { return try_answer(lesson, answer, stop); }));
  }
}

}  // namespace

bool Validation::sound() const {
  return std::ranges::all_of(trials, [](const Trial& trial) { return trial.fault.empty(); });
}

void validate(const Course& course, const std::vector<const Lesson*>& lessons, ValidationScope scope,
              const std::function<void(const Validation&)>& report, const std::stop_token& stop) {
  std::vector<Task> tasks;
  std::vector<std::size_t> ends;
  for (const Lesson* lesson : lessons) {
    if (is_file(lesson->chapter_file()))
      tasks.push_back(task("chapter", [&, lesson] { return try_chapter(course, *lesson, stop); }));
    if (scope == ValidationScope::whole) plan(*lesson, tasks, stop);
    ends.push_back(tasks.size());
  }
  TaskPool<Trial> pool(std::move(tasks));
  std::size_t done = 0;
  for (std::size_t index = 0; index < lessons.size(); ++index) {
    Validation validation{.lesson = lessons[index]};
    for (; done < ends[index]; ++done) validation.trials.push_back(pool.take());
    if (stop.stop_requested()) return;
    report(validation);
  }
}

}  // namespace stridelab
