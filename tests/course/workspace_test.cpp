#include "course/workspace.hpp"

#include "small_course.hpp"

using namespace stridelab;

TEST_CASE("a student's work survives opening and resetting") {
  const TemporaryFolder home;
  const Lesson lesson = Course().lesson("strided-add");
  const Workspace workspace(home.path() / "new");
  const fs::path file = workspace.open(lesson);
  CHECK(read_file(file) == read_file(lesson.starter));
  CHECK_FALSE(workspace.reset(lesson));

  write_file_atomically(file, "first try");
  CHECK(read_file(workspace.open(lesson)) == "first try");
  const auto first = workspace.reset(lesson);
  write_file_atomically(file, "second try");
  const auto second = workspace.reset(lesson);
  REQUIRE((first && second));
  CHECK(read_file(*first) == "first try");
  CHECK(read_file(*second) == "second try");
  CHECK(read_file(file) == read_file(lesson.starter));
}

TEST_CASE("two labs share one record of progress") {
  const TemporaryFolder home;
  const Lesson lesson = Course().lesson("strided-add");
  Workspace window(home.path()), terminal(home.path());
  CheckResult result{.steps = std::vector(7, StepResult{.outcome = Outcome::passed})};
  window.record_check(lesson, result);
  for (const std::size_t shown : {1, 2, 3, 3}) CHECK(terminal.show_hint(lesson, 0) == shown);
  result.steps[3].outcome = Outcome::failed;
  window.record_check(lesson, result);
  terminal.record_prediction(lesson, 1);

  const LessonProgress expected{
      .steps_passed = 6, .completed = true, .hints_shown = {{"Allocate", 3}}, .prediction = 1};
  CHECK(Workspace(home.path()).progress(lesson) == expected);
}

TEST_CASE("a progress file that cannot be understood is left as it was") {
  const TemporaryFolder home;
  const Lesson lesson = Course().lesson("strided-add");
  for (const char* text : {"", "{\"format\": 1, \"curr", "[]", R"({"format": 2})",
                           R"({"format": 1, "current_lesson": "", "lessons": 3})"}) {
    write_file_atomically(home.path() / "progress.json", text);
    Workspace workspace(home.path());
    CHECK(workspace.problem().find("progress.json") != std::string::npos);
    workspace.show_hint(lesson, 0);
    CHECK(workspace.show_hint(lesson, 0) == 2);
    CHECK(read_file(home.path() / "progress.json") == text);
  }
}
