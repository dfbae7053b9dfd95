#include <csignal>

#include "app/window/both_sizes.hpp"
#include "support/installation.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"

using namespace stridelab;
using namespace stridelab::window;

namespace {

/// Selects the first `from` with the editor's find bar, and types `to` over it.
void retype(Driver& driver, const std::string& from, const std::string& to) {
  driver.click("Editor");
  driver.press(ImGuiMod_Ctrl | ImGuiKey_Home);
  driver.press(ImGuiMod_Ctrl | ImGuiKey_F);
  driver.type(from);
  driver.press(ImGuiKey_Escape);
  driver.type(to);
}

}  // namespace

TEST_CASE_FIXTURE(BothSizes, "a student works through the strided add") {
  click("strided-add");
  CHECK(shows("0 of 7 steps pass"));
  CHECK(shows("The finished program"));
  CHECK_FALSE(shows("No mistakes"));
  CHECK(shows("100 written once"));
  move_to(cell("dy", 57).center());
  CHECK_FALSE(shows("line 10: "));
  click("Show mine");
  CHECK(shows("No kernel has been launched"));
  click("Show the finished program");
  const Lesson lesson = *bench().subject.lesson;
  CHECK_FALSE(shows(lesson.steps[0].hints[0]));
  click("Hint");
  CHECK(shows(lesson.steps[0].hints[0]));
  CHECK(shows("Hint 2 of 3"));

  INFO("another editor saves an answer whose guard is one too generous");
  const fs::path file = bench().subject.path;
  write_file_atomically(file,
                        replaced(read_file(lesson.solution), "i < n; i += stride", "i <= n; i += stride"));
  wait_until("the file to be reloaded", [&] { return bench().activity.busy(); });
  settle();
  CHECK(bench().lesson.check->steps[0].outcome == Outcome::passed);
  CHECK(bench().lesson.check->steps[3].outcome == Outcome::failed);
  CHECK(shows("line 10: out of bounds"));
  CHECK(shows("[100] is past the end"));
  CHECK(shows("1 out of bounds"));
  CHECK_FALSE(shows("The finished program"));
  CHECK(label_at(cell("dy", 100)) == "4");
  CHECK(shows("stale"));

  INFO("the step has room, and leaves the finding's causes to the Findings tab");
  CHECK(widget("Step 4").width >= 240);
  CHECK(has("Colour"));
  const Finding fault = recording().findings.at(0);
  REQUIRE(bench().lesson.check->steps[3].feedback.why == fault.why);
  CHECK(shows("Both hold 1 int"));
  CHECK(shows(fault.why));
  CHECK_FALSE(shows(" " + fault.why));

  INFO("hovering names a cell's thread, and lights a thread's cells");
  move_to(cell("dy", 57).center());
  CHECK(shows("thread 1 of block 1, on pass 3"));
  CHECK(shows("global thread 1 × 8 + 1 = 9"));
  CHECK(shows("written at line 10"));
  move_to(thread(2, 7).center());
  for (const std::int64_t index : {23, 24, 47, 71, 95}) {
    const Point middle = cell("dy", index).center();
    const bool lit = count<views::Box>([&](const auto& box) {
                       return box.rect.contains(middle) && box.stroke == theme.text;
                     }) > 0;
    CHECK(lit == (index != 24));
  }

  click("Show that run");
  CHECK(shows("[1] is past the end"));
  click("Reset");

  INFO("a slider redraws the map");
  CHECK(fill_at(cell("dy", 8)) == theme.series[1]);
  const Rect slider = widget("blocks slider");
  drag(slider.center(), {slider.x - 30, slider.y});
  CHECK(shows("add<<<1, 8>>>"));
  CHECK(fill_at(cell("dy", 8)) == theme.series[0]);

  INFO("an edit marks the picture as old, and then mends it");
  retype(*this, "<= n", "< n");
  CHECK(shows("The code has changed since this picture"));
  wait_until("the edit to be saved and run", [&] { return !bench().outdated && window().settled(); });
  CHECK(shows("7 of 7 steps pass"));
  CHECK(shows("0 out of bounds"));
  CHECK(read_file(file) == read_file(lesson.solution));

  INFO("a compile error marks its line, and the last picture stays");
  retype(*this, "+= x[i]", "+= z[i]");
  press(ImGuiMod_Ctrl | ImGuiKey_R);
  CHECK(shows("line 10: error"));
  CHECK(shows("\"z\" is undefined"));
  CHECK(shows("100 written once"));

  INFO("the solution stays unlocked, and the editor goes back to the student's code");
  click("Read the solution");
  CHECK(shows("The solution"));
  click("Back to my code");
  CHECK(shows("strided-add.cu"));

  INFO("progress outlasts the window");
  restart();
  CHECK(shows("7 of 7"));
  CHECK(read_file(file).find("+= z[i]") != std::string::npos);
}

TEST_CASE_FIXTURE(BothSizes, "a lesson's question is answered by a run of its own program") {
  open("strided-add");
  const Question& question = bench().subject.lesson->question;
  CHECK(shows(question.text));
  CHECK_FALSE(shows(question.explanation));
  click(fmt::format("Choice {}", question.answer == 0 ? 2 : 1));
  CHECK(shows(question.explanation));
  CHECK(shows("The question's program"));
  for (const Parameter& parameter : recording().parameters) {
    if (question.parameters.contains(parameter.name))
      CHECK(parameter.value == question.parameters.at(parameter.name));
  }
  CHECK_FALSE(canvas().grids.empty());
}

TEST_CASE_FIXTURE(Driver, "a lesson's endless loop is stopped and named") {
  const Lesson& lesson = snapshot().course->lesson("strided-add");
  write_file_atomically(workspace().open(lesson),
                        replaced(read_file(lesson.solution), "i += stride", "i *= stride"));
  open("strided-add");
  CHECK(recording().ending == Ending::stopped);
  CHECK(shows(": timeout"));
  CHECK(bench().lesson.check->steps[3].outcome == Outcome::failed);
  CHECK(has("Run"));
}

namespace {

constexpr const char* unruly = R"(#include <lab.h>
__global__ void spin(int forever, unsigned* out) {
  for (long long i = 0; i < forever * (1LL << 50); ++i) if (i == 7) *out = 1;
}
int main() {
  const int mode = lab::param("mode", 0);
  unsigned* out;
  cudaMalloc(&out, 4);
  spin<<<1, 32>>>(mode == 1, out);
  cudaDeviceSynchronize();
  for (volatile bool forever = mode == 2; forever;) {}
  while (mode == 3) puts("more and more and more");
  if (mode == 4) *(volatile int*)nullptr = 1;
  if (mode == 5) system("echo $PPID >draft; mv draft started; sleep 600");
  cudaFree(out);
}
)";

}  // namespace

TEST_CASE_FIXTURE(Driver, "no program can freeze the window") {
  open_program("unruly.cu", unruly);
  for (const int mode : {1, 2}) {
    waits_for_work = false;
    enter("mode", mode);
    wait_until("Stop to be offered", [&] { return has("Stop"); });
    const std::uint64_t frames = window().frames_drawn();
    wait_until("frames to go on", [&] { return window().frames_drawn() > frames + 2; });
    if (mode == 1)
      wait_until("progress to be shown",
                 [&] { return shows("Running spin: 0 of 1 block done") && shows("s so far"); });
    waits_for_work = true;
    click("Stop");
    CHECK(recording().ending == Ending::cancelled);
    CHECK(has("Run"));
  }
  enter("mode", 3);
  click("Output");
  CHECK(shows("more and more and more"));
  CHECK(shows("The program printed more than is shown here."));
  enter("mode", 4);
  CHECK(shows("line 13: crash"));

  enter("mode", 0);
  enter("threads", 2048);
  CHECK(shows("spin<<<1, 2048>>> was refused"));
  CHECK(shows("cudaErrorInvalid"));  // Its ending differs between CUDA 12 and 13.
}

TEST_CASE_FIXTURE(Driver, "neither an old run nor a stopped one passes for the finished run of the code") {
  open_program("unruly.cu", unruly);
  const std::string remark = "The code has changed since the run below.";
  CHECK_FALSE(shows(remark));
  waits_for_work = false;
  write_file_atomically(bench().subject.path, replaced(unruly, "mode == 1", "mode == 0"));
  wait_until("the old findings to be marked", [&] { return shows(remark) && shows("Running spin"); });
  waits_for_work = true;
  click("Stop");
  CHECK_FALSE(shows(remark));
  CHECK(shows("was the last call before the run was stopped"));
}

TEST_CASE("a lab that is told to end leaves no process and no temporary file") {
  use_virtual_screen();
  const TemporaryFolder folder;
  const TemporaryFolder scratch;
  write_file_atomically(folder.path() / "unruly.cu", unruly);
  write_file_atomically(
      folder.path() / "one.scenes",
      R"({"format": 1, "scenes": [{"name": "One", "program": "unruly.cu", "parameters": {"mode": 5}}]})");
  Subprocess lab(
      {{installation::executable().string(), "open", "one.scenes", "--workspace", ".", "--size", "640x400"},
       folder.path(),
       {"TMPDIR=" + scratch.path().string()}},
      {});
  while (!fs::exists(folder.path() / "started")) {
    REQUIRE_FALSE(lab.has_ended());
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  const pid_t program = std::stoi(read_file(folder.path() / "started"));
  lab.send(SIGTERM);
  CHECK(lab.wait() == 0);
  CHECK(::kill(program, 0) == -1);
  CHECK(fs::is_empty(scratch.path()));
}

TEST_CASE("the command takes a screenshot, and says what to do where there is no display") {
  use_virtual_screen();
  const TemporaryFolder folder;
  const fs::path picture = folder.path() / "window.png";
  Command command{{installation::executable().string(), "open", "demo:grid-stride", "--workspace",
                   folder.path().string(), "--size", "800x500", "--screenshot", picture.string()}};
  CHECK(run_command(command).exit_code == 0);
  CHECK(read_file(picture).substr(12, 12) == std::string("IHDR\0\0\x03\x20\0\0\x01\xF4", 12));

  Command slip = command;
  slip.arguments.back() = folder.path() / "demonstrations/grid-stride.cu";
  const std::string program = read_file(slip.arguments.back());
  CHECK(contains(run_command(slip).output, "will not write over it"));
  CHECK(read_file(slip.arguments.back()) == program);

  command.arguments[2] = "no-such-lesson";
  CHECK(run_command(command).output.find("no file, lesson or demonstration called no-such-lesson") !=
        std::string::npos);

  command.environment = {"DISPLAY=", "XDG_RUNTIME_DIR=" + folder.path().string()};
  const CommandResult result = run_command(command);
  CHECK(result.exit_code == 2);
  CHECK(result.output.find("no display") != std::string::npos);
  CHECK(result.output.find("stridelab check") != std::string::npos);
}
