// The course in a terminal.
#include <algorithm>
#include <utility>

#include "runtime/run.hpp"
#include "support/installation.hpp"
#include "support/replaced.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"
#include "teaching/course/small_course.hpp"
#include "terminal/watch.hpp"
#include "text/text_picture.hpp"

using namespace stridelab;

namespace {

std::string single_spaced(std::string text) {
  const auto repeats =
      std::ranges::unique(text, [](char one, char next) { return one == ' ' && next == ' '; });
  text.erase(repeats.begin(), repeats.end());
  return text;
}

/// `script` is for the shell, with $lab for the executable.
CommandResult run_in(const fs::path& folder, const std::string& script) {
  return run_command({{"sh", "-c", script}, folder, {"lab=" + installation::executable().string()}});
}

}  // namespace

TEST_CASE("a lesson can be taken in a terminal") {
  const TemporaryFolder home;
  const Course course;
  const Lesson& lesson = course.lessons().front();
  const Workspace workspace(home.path());
  std::string said;
  Watch watch(home.path(), {}, {.columns = 1000}, [&](const std::string& text) { said += text; });
  const auto hears = [&](std::string_view words) { return contains(std::exchange(said, {}), words); };
  const auto answers = [&](std::string_view command, std::string_view words) {
    return watch.handle_line(command) && hears(words);
  };

  watch.open("");
  CHECK(hears("2.7"));
  watch.update();
  CHECK(hears("Step 1: Launch"));
  watch.update();
  CHECK(said.empty());
  CHECK(answers("h", lesson.steps[0].hints[0]));
  CHECK(answers(" Hint\r", "Hint 2 of 3"));
  CHECK(answers("s", "once every step has passed"));

  write_file_atomically(workspace.path_of(lesson), read_file(lesson.solution));
  for (const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1);
       said.empty() && std::chrono::steady_clock::now() < end;)
    watch.update();
  CHECK(hears("3 of 3 steps pass"));
  CHECK(answers("2", "Yes."));
  CHECK(answers("s", "The solution"));
  CHECK(answers("blocks = 5, threads=2", "sign<<<5, 2>>>"));
  CHECK(answers("m value", "4001"));
  CHECK(answers("m nothing", "kernels: sign"));
  for (const char* slip : {"n=3", "blocks=", "blocks=many", "blocks=4294967297"})
    CHECK(answers(slip, "blocks (1 to 16)"));
  for (const char* stray : {"run", "quite", "9"}) CHECK(answers(stray, "NAME=VALUE"));
  CHECK(answers("r", "threads-and-blocks.1.cu"));

  watch.handle_line("n");
  CHECK(Workspace(home.path()).current_lesson() == course.lessons()[1].id);
  CHECK(Workspace(home.path()).progress(lesson).completed);
  CHECK_FALSE(watch.handle_line("q"));
}

TEST_CASE("watch explains a compile error, and keeps the ticks and the step that the student was at") {
  const TemporaryFolder home;
  const Course course;
  const Lesson& lesson = course.lessons().front();
  const fs::path file = Workspace(home.path()).open(lesson);
  const std::string unfinished = replaced(read_file(lesson.solution), "cudaDeviceSynchronize();", "");
  write_file_atomically(file, unfinished);
  std::string said;
  Watch watch(home.path(), {}, {.columns = 1000}, [&](const std::string& text) { said += text; });
  watch.open(lesson.id);
  watch.update();
  REQUIRE(contains(std::exchange(said, {}), "2 of 3 steps pass"));

  write_file_atomically(file, replaced(unfinished, "<<<blocks, threads>>>", "<<blocks, threads>>"));
  for (const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1);
       said.empty() && std::chrono::steady_clock::now() < end;)
    watch.update();
  CHECK(contains(said, "three angle brackets"));
  CHECK(contains(said, "Out of date: 2 of 3 steps passed"));
  CHECK(contains(said, "✓ 2"));
  CHECK(contains(said, lesson.steps[2].title + "  (you are here)"));
  watch.handle_line("h");
  CHECK(contains(said, lesson.steps[2].hints[0]));
}

TEST_CASE("a lesson whose file is damaged can be started again, and a deleted file stays deleted") {
  const TemporaryFolder home;
  const Course course;
  const Lesson& lesson = course.lessons().front();
  const fs::path file = Workspace(home.path()).open(lesson);
  write_file_atomically(file, std::string("\0\1\2\0\0\0junk\0", 11));
  std::string said;
  Watch watch(home.path(), {}, {.columns = 1000}, [&](const std::string& text) { said += text; });
  watch.open(lesson.id);
  CHECK(contains(said, "is not plain text"));
  watch.handle_line("r");
  CHECK(read_file(file) == read_file(lesson.starter));
  CHECK(contains(said, "threads-and-blocks.1.cu"));

  write_file_atomically(file, "#include <cstdio>\nint main() { printf(\"%70000d\", 1); }\n");
  for (const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1);
       !contains(said, "The program printed") && std::chrono::steady_clock::now() < end;) {
    watch.update();
    watch.handle_line("m");
  }
  CHECK(contains(said, "The program printed 4464 bytes more"));

  fs::remove(file);
  watch.handle_line("n");
  CHECK_FALSE(fs::exists(file));
}

TEST_CASE("a question's picture shows its answer") {
  const Course course;
  for (const auto& [id, words] : std::initializer_list<std::pair<const char*, const char*>>{
           {"bounds-guard", "14 of 64 threads idle"},
           {"block-and-grid-stride", "32 | 3 3 3 3 3 3 3 3\n"},
           {"coalescing", "reads particles: 32 lanes in 16 sectors"},
           {"atomics", "0 | 1\n"},
           {"reduction", "2 | 224 228 232 236 - -"},
           {"transpose", "reads tile: 32 lanes in 32 banks\n 0 | 0 1 2 3 4 5 "},
           {"streams", "Stream 4: copy to data → wait for an event in stream 1 → scale"},
           {"memory-test", "7 of 128 elements read"}}) {
    const Question& question = course.lesson(id).question;
    const Recording recording = run_program(compile({.files = {question.program}}).program.value(),
                                            {.parameters = question.parameters});
    const std::string picture = single_spaced(text_picture(recording, question.picture, {}));
    CHECK_MESSAGE(contains(picture, words), picture);
  }
}

TEST_CASE("watch checks what an editor saves by renaming, and lessons then shows the progress") {
  const TemporaryFolder home;
  const Course course;
  const char* const script = R"(
    wait_for() { for _ in $(seq 1200); do grep -qs "$1" said && return; sleep 0.1; done; }
    {
      wait_for '0 of 3 steps pass'
      cp "$solution" draft && mv draft threads-and-blocks.cu
      wait_for '3 of 3 steps pass'
      echo q
    } | "$lab" watch --workspace . >said && "$lab" lessons --workspace . && "$lab" lessons --json)";
  const CommandResult result = run_command({{"sh", "-c", script},
                                            home.path(),
                                            {"lab=" + installation::executable().string(),
                                             "solution=" + course.lessons().front().solution.string()}});
  CHECK(result.exit_code == 0);
  CHECK(contains(read_file(home.path() / "said"), "What to take away"));
  CHECK(contains(single_spaced(result.output), "1 threads-and-blocks Threads and blocks 10 min done\n"));
  CHECK(contains(single_spaced(result.output), "34 bug-hunt Bug hunt 30 min\n"));
  CHECK(contains(result.output, "stridelab watch LESSON --workspace '.'"));
  CHECK(contains(result.output, R"("id": "bug-hunt")"));
}

TEST_CASE("check suggests a watch of the same file, in the same course") {
  const SmallCourse course;
  fs::copy(course.lesson().starter, course.root() / "mine.cu");
  const auto said = [&](const std::string& words) {
    return run_in(course.root(), R"("$lab" check mine --course . )" + words).output;
  };
  CHECK(said("--workspace w").ends_with("save: stridelab watch mine --course '.' --workspace 'w'\n"));
  CHECK(said("mine.cu").ends_with("save: stridelab watch mine --course '.' --workspace '.'\n"));
  fs::rename(course.root() / "w/mine.cu", course.root() / "w/other.cu");
  CHECK(said("w/other.cu")
            .ends_with("call it mine.cu and run: stridelab watch mine --course '.' --workspace 'w'\n"));
}

TEST_CASE("no report is written over a program") {
  const TemporaryFolder desk;
  for (const char* name : {"a.cu", "a.txt"}) write_scratch_file(desk.path() / name, "my work");
  for (const char* words : {"check 1 a.txt --out=a.cu", "check 1 a.txt --out=a.txt",
                            "check 1 a.cu --result-json a.cu", "pack 1 --students -o a.cu"}) {
    const CommandResult result = run_in(desk.path(), std::string(R"("$lab" )") + words);
    CHECK(result.exit_code == 2);
    CHECK(contains(result.output, "will not write over it"));
  }
  for (const char* name : {"a.cu", "a.txt"}) CHECK(read_file(desk.path() / name) == "my work");
}

TEST_CASE("each of several lessons is completed") {
  CHECK(run_in({}, R"("$lab" --complete validate atomics strided)").output == "strided-add\n");
  CHECK(run_in({}, R"("$lab" --complete read atomics strided)").output.empty());
}
