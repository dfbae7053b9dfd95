// The rules of a lesson, which every front end shares.
#include "course/features.hpp"
#include "storage/recording_file.hpp"
#include "support/text.hpp"
#include "teaching/course/small_course.hpp"
#include "teaching/session/headless.hpp"
#include "text/run_summary.hpp"

namespace stridelab::session {
namespace {

using doctest::Contains;

TEST_SUITE_BEGIN("lessons");

TEST_CASE_FIXTURE(Headless, "a starter opens with the finished program, and no warning about its gaps") {
  send(command::OpenLesson{"shared-memory"});
  REQUIRE(bench().run.compiler_log.find("never referenced") != std::string::npos);
  CHECK(bench().run.diagnostics.empty());

  send(command::OpenLesson{"strided-add"});
  CHECK(bench().lesson.example == ExampleKind::finished);
  CHECK(bench().shown != bench().run.replay);
  send(command::ShowExample{});
  CHECK(bench().shown == bench().run.replay);
}

TEST_CASE_FIXTURE(Headless, "the streams lesson opens on the times of the finished program") {
  send(command::OpenLesson{"streams"});
  CHECK(bench().lesson.example == ExampleKind::finished);
  CHECK(bench().view.shows_speed());
}

TEST_CASE_FIXTURE(Headless, "the cuBLAS lesson shows the call of the step that is open") {
  const auto shown_result = [this] {
    const Recording& recording = bench().shown->recording();
    const LibraryCall* work = recording.library_call(bench().view.moment.value().call);
    REQUIRE(work != nullptr);
    return recording.buffers[work->operands.back().buffer].name;
  };
  send(command::OpenLesson{"cublas"});
  CHECK(shown_result() == "c1");
  send(command::OpenStep{2});
  CHECK(shown_result() == "c3");
}

TEST_CASE_FIXTURE(Headless, "a starter that goes wrong is not shown until the student tries it") {
  send(command::OpenLesson{"bug-hunt"});
  CHECK(bench().lesson.is_untried);
  CHECK_FALSE(bench().shown->recording().has(Severity::error));
  send(command::SaveAndRun{});
  CHECK_FALSE(bench().lesson.is_untried);
  CHECK(bench().shown->recording().has(Severity::error));
}

TEST_CASE("a lesson has the controls that it and the earlier ones introduce") {
  const Course course;
  CHECK(course.lesson("1").features == std::set{Feature::thread_tab});
  CHECK(course.lesson("2").features.value().contains(Feature::thread_tab));
  CHECK_FALSE(course.lesson("13").features.value().contains(Feature::flow));
  CHECK(course.lesson("24").features.value().contains(Feature::flow));

  INFO("a lesson keeps every control if earlier ones are missing, or if it lists none");
  const SmallCourse own;
  CHECK_FALSE(own.lesson().features);
  own.edit("lesson.toml", R"(["debugger"])", R"(["debuger"])");
  CHECK_THROWS_WITH(own.lesson(), Contains("`introduces` cannot hold 'debuger'"));
  own.edit("lesson.toml", R"(introduces = ["debuger"])", "");
  CHECK_FALSE(read_lesson(own.folder()).features);
}

TEST_CASE_FIXTURE(Headless, "the solution unlocks when every step passes, and stays unlocked") {
  const SessionSnapshot at_first = send(command::OpenLesson{"threads-and-blocks"});
  const Lesson& lesson = *bench().subject.lesson;
  CHECK_THROWS_WITH(send(command::ShowSolution{}), Contains("once every step has passed"));

  CHECK(run(read_file(lesson.solution)).lesson.check->passed());
  CHECK(bench().lesson.open_step == lesson.steps.size());
  CHECK_THROWS_WITH(send(command::ShowHint{}), Contains("nothing to hint at"));
  CHECK(run("not a program").run.failed_to_compile);
  CHECK_THROWS_WITH(send(command::ShowHint{}), Contains("once the program compiles"));
  CHECK(send(command::ShowSolution{}).workbench->listing->text == read_file(lesson.solution));
  CHECK_FALSE(send(command::ShowOwnCode{}).workbench->listing);

  INFO("a snapshot does not change when the session does");
  CHECK_FALSE(at_first.workbench->lesson.solution_unlocked);
  CHECK(at_first.workbench->document->text == read_file(lesson.starter));

  INFO("starting again keeps the student's file, and the solution");
  CHECK(send(command::RestartLesson{}).notice.ends_with("threads-and-blocks.1.cu"));
  CHECK(read_file(workspace.folder() / "old/threads-and-blocks.1.cu") == "not a program");
  CHECK(bench().document->text == read_file(lesson.starter));
  CHECK(bench().lesson.solution_unlocked);
}

TEST_CASE_FIXTURE(Headless, "nothing that is shown or saved holds the solution until it is unlocked") {
  using Kind = command::SaveFile::Kind;
  const auto copies_of_the_solution = [this] {
    REQUIRE(bench().lesson.example);
    send(command::SaveFile{Kind::view, folder.path() / "view.html", true});
    send(command::SaveFile{Kind::recording, folder.path() / "run.stridelab", true});
    int copies = 0;
    for (const std::string& text :
         {bench().shown->recording().sources.at(0).text, read_file(folder.path() / "view.html"),
          load_recording(folder.path() / "run.stridelab").sources.at(0).text}) {
      copies += contains(text, "The launch has only started the kernel") ? 1 : 0;
    }
    return copies;
  };
  send(command::OpenLesson{"threads-and-blocks"});
  CHECK(copies_of_the_solution() == 0);
  send(command::AnswerQuestion{0});
  CHECK(copies_of_the_solution() == 0);
  run(read_file(bench().subject.lesson->solution));
  send(command::ShowExample{ExampleKind::finished});
  CHECK(copies_of_the_solution() == 3);
}

TEST_CASE_FIXTURE(Headless, "a lesson's run is called right only once every step passes for its code") {
  const auto summary = [this] { return summarize(bench().run.replay->recording(), bench().lesson.problem); };
  send(command::OpenLesson{"threads-and-blocks"});
  CHECK(bench().lesson.example == ExampleKind::finished);
  CHECK(summary().severity);
  CHECK(contains(bench().lesson.problem, "step 1 (Launch) does not pass"));
  const std::string solution = read_file(bench().subject.lesson->solution);
  run(solution);
  CHECK(summary().text() == "No mistakes found.");

  INFO("a wrong value is no finding, and the check of the earlier code says nothing of it");
  session.execute(command::Edit{edited(solution, "1000 *", "100 *")});
  session.execute(command::SaveAndRun{});
  const std::uint64_t runs = bench().run.runs;
  wait_until([&] { return bench().run.runs > runs; });
  CHECK(summary().severity);
  wait_until([this] { return !session.busy(); });
  CHECK(summary().text() == "Step 2 (Say who you are) does not pass.");

  INFO("a saved run remembers it");
  const fs::path file = folder.path() / "run.stridelab";
  send(command::SaveFile{command::SaveFile::Kind::recording, file});
  send(command::Open{file});
  CHECK(summary().text() == "Step 2 (Say who you are) does not pass.");
}

TEST_CASE_FIXTURE(Headless, "a limit's message names no option, since a lesson has none") {
  send(command::OpenLesson{"threads-and-blocks"});
  const WorkbenchState state =
      run("__global__ void spin(volatile int* n) { for (;;) *n = *n + 1; }\n"
          "int main() { int* n; cudaMalloc(&n, 4); cudaMemset(n, 0, 4); spin<<<1, 1>>>(n); }");
  const Finding& finding = state.run.replay->recording().findings.at(0);
  CHECK(finding.kind == FindingKind::timeout);
  CHECK_FALSE(contains(finding.message(), "--max"));
}

TEST_CASE("a hand-out has neither a solution nor a finished program to show") {
  const SmallCourse course;
  const std::string solution = read_file(course.lesson().solution);
  fs::remove(course.lesson().solution);
  Headless student({}, course.root());
  student.send(command::OpenLesson{});
  CHECK_FALSE(student.send(command::ShowExample{ExampleKind::finished}).workbench->lesson.example);
  CHECK(student.run(solution).lesson.solution_unlocked);
  CHECK_THROWS_WITH(student.send(command::ShowSolution{}), Contains("without its solutions"));
}

TEST_CASE_FIXTURE(Headless, "hints and the answer to the question are recorded") {
  send(command::OpenLesson{"strided-add"});
  const Lesson& lesson = *bench().subject.lesson;
  for (int asked = 0; asked < 5; ++asked) send(command::ShowHint{});
  const LessonProgress progress = send(command::ShowHint{2}).progress.at(lesson.id);
  CHECK(progress.hints_shown.at(lesson.steps[0].title) == lesson.steps[0].hints.size());
  CHECK(progress.hints_shown.at(lesson.steps[2].title) == 1);
  CHECK_THROWS_WITH(send(command::ShowHint{7}), Contains("no step 8"));
  CHECK_THROWS_WITH(send(command::AnswerQuestion{9}), Contains("no choice 10"));

  send(command::AnswerQuestion{1});
  CHECK(Workspace(workspace.folder()).progress(lesson).prediction == 1);
  CHECK(bench().lesson.example == ExampleKind::question);
  CHECK(bench().run.settings.parameters == lesson.question.parameters);
}

TEST_CASE_FIXTURE(Headless, "after a check's run is shown, the build is the one that the settings name") {
  send(command::OpenLesson{"strided-add"});
  run(edited(read_file(bench().subject.lesson->solution), "i < n; i += stride", "i <= n; i += stride"));
  CHECK(bench().lesson.open_step == 3);
  REQUIRE(send(command::Configure{{.optimized = true}}).workbench->shown->recording().optimized);
  send(command::ShowFailure{3});
  CHECK(bench().run.settings.parameters == bench().lesson.check->steps[3].parameters);
  send(command::SetControl{{.name = "n", .value = 50}});
  CHECK_FALSE(bench().run.settings.optimized);
  CHECK_FALSE(bench().shown->recording().optimized);
}

TEST_CASE_FIXTURE(Headless, "two sessions on one workspace lose neither's edits nor progress") {
  send(command::OpenLesson{"strided-add"});
  const Lesson& lesson = *bench().subject.lesson;
  const std::string starter = read_file(lesson.starter);
  // No update follows this, so the edit is sure to be unsaved while the other session works.
  session.execute(command::Edit{"// first\n" + starter});
  Headless second(workspace.folder());
  second.send(command::OpenLesson{lesson.id});
  second.send(command::ShowHint{});
  second.send(command::AnswerQuestion{1});
  second.run("// second\n" + starter);

  SUBCASE("the first goes on") {
    send(command::SaveAndRun{});
    CHECK(send(command::ShowHint{}).progress.at(lesson.id).hints_shown.at(lesson.steps[0].title) == 2);
  }
  SUBCASE("the first leaves the lesson") { send(command::Close{}); }
  CHECK(session.snapshot().notice.ends_with("strided-add.outside-1.cu"));
  CHECK(read_file(workspace.folder() / "strided-add.cu") == "// first\n" + starter);
  CHECK(read_file(workspace.folder() / "strided-add.outside-1.cu") == "// second\n" + starter);
  CHECK(Workspace(workspace.folder()).progress(lesson).prediction == 1);
}

TEST_CASE_FIXTURE(Headless, "a file that has a lesson's name does not hide the lesson") {
  write_file_atomically(folder.path() / "strided-add", "a program that the student has built");
  const fs::path before = fs::current_path();
  fs::current_path(folder.path());
  session.execute(command::OpenLesson{"strided-add"});
  fs::current_path(before);
  CHECK(bench().subject.path == workspace.folder() / "strided-add.cu");
}

TEST_SUITE_END();

}  // namespace
}  // namespace stridelab::session
