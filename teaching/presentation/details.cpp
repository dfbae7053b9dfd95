#include "presentation/details.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "presentation/code.hpp"
#include "support/replaced.hpp"
#include "support/words.hpp"
#include "text/run_summary.hpp"

namespace stridelab::presentation {

using namespace session;

namespace {

constexpr std::size_t most_listed = 50;

Note diagnostic_note(const Screen& screen, const Diagnostic& diagnostic, std::size_t number) {
  const std::string file = std::filesystem::path(diagnostic.file).filename();
  const bool is_only_file = screen.bench().files.size() == 1 && can_show_file(screen, diagnostic.file);
  const std::string place = diagnostic.line == 0 ? ""
                            : is_only_file       ? fmt::format(" at line {}", diagnostic.line)
                                                 : fmt::format(" at line {} of {}", diagnostic.line, file);
  const std::string heading = fmt::format("Compiler {}{}", to_string(diagnostic.severity), place);
  // The linker opens its quotes with a backtick, which would start a piece of code.
  const std::string message = replaced(diagnostic.message, "`", "'");
  Note note{heading, tone_of(diagnostic.severity), {{message}}};
  if (const auto& meaning = diagnostic.explanation) {
    note.title = replaced(meaning->title, "`", "");
    note.paragraphs = {{meaning->why}, {meaning->hint}, {heading + ": " + message, Tone::muted}};
  }
  if (diagnostic.line != 0 && can_show_file(screen, diagnostic.file)) {
    note.offers.push_back({.name = fmt::format("Go to error {}", number),
                           .command = command::ShowFile{diagnostic.file},
                           .label = "Go there",
                           .line = diagnostic.line});
  }
  return note;
}

void add_diagnostics(std::vector<Note>& notes, const Screen& screen) {
  const RunState& run = screen.bench().run;
  // What stops the program from compiling comes before any warning.
  std::size_t added = 0;
  for (const bool errors : {true, false}) {
    for (const Diagnostic& diagnostic : run.diagnostics) {
      if ((diagnostic.severity == Severity::error) == errors && added < most_listed)
        notes.push_back(diagnostic_note(screen, diagnostic, ++added));
    }
  }
  if (added == 0 && run.failed_to_compile)
    notes.push_back(remark(run.compiler_log.substr(0, 4000), Tone::plain));
}

Note finding_note(const Screen& screen, std::size_t index) {
  const Finding& finding = screen.own_run()->findings[index];
  Note note{
      finding.title, tone_of(finding.severity), {{finding.what}, {finding.why, Tone::muted}, {finding.hint}}};
  if (finding.line.known() || finding.call || finding.launch)
    note.offers.push_back(finding_offer(screen, index));
  return note;
}

std::size_t count_gaps(const Screen& screen) {
  return std::ranges::count_if(screen.own_run()->findings,
                               [&](const Finding& finding) { return screen.bench().lesson.is_gap(finding); });
}

void add_findings(std::vector<Note>& notes, const Screen& screen) {
  const Recording& recording = *screen.own_run();
  const LessonState& lesson = screen.bench().lesson;
  if (const std::size_t gaps = count_gaps(screen); gaps > 0 && gaps == recording.findings.size()) {
    notes.push_back(remark(
        fmt::format("The lab has found no mistake so far. The program is not finished, and step {} is next.",
                    lesson.current_step + 1)));
    return;
  }
  // The panel is small, so a mistake comes before the summary, and the summary before a note.
  const bool has_mistakes = recording.has(Severity::error) || recording.has(Severity::warning);
  const RunSummary summary = summarize(recording, lesson.problem);
  if (!has_mistakes) {
    notes.push_back({capitalized(summary.headline),
                     summary.severity ? tone_of(*summary.severity) : Tone::good,
                     {{summary.remarks}}});
  }
  for (std::size_t i = 0; i < std::min(recording.findings.size(), most_listed); ++i) {
    if (!lesson.is_gap(recording.findings[i])) notes.push_back(finding_note(screen, i));
  }
  if (recording.findings.size() > most_listed)
    notes.push_back(remark(fmt::format("And {} more.", recording.findings.size() - most_listed)));
  if (has_mistakes && !summary.remarks.empty()) notes.push_back(remark(summary.remarks, Tone::plain));
}

bool takes_input(const Screen& screen, Details shown) {
  const WorkbenchState& bench = screen.bench();
  const bool is_in_use = !bench.run.settings.arguments.empty() || shown == Details::input;
  return bench.document && !bench.subject.is_header && (is_in_use || screen.offers(Feature::files));
}

}  // namespace

std::vector<DetailsTab> details_tabs(const Screen& screen, Details shown) {
  const RunState& run = screen.bench().run;
  const Recording* own = screen.own_run();
  const bool hidden = (screen.view && screen.view->state.hides_answers()) || screen.bench().lesson.is_untried;
  const std::size_t count =
      run.diagnostics.size() +
      (own != nullptr && !run.failed_to_compile ? own->findings.size() - count_gaps(screen) : 0);
  const std::string findings = count > 0 && !hidden ? fmt::format("Findings ({})", count) : "Findings";
  std::vector<DetailsTab> tabs{
      {Details::findings, "Findings", findings, findings, "The mistakes that the lab found"}};
  if (takes_input(screen, shown))
    tabs.push_back({Details::input, "Input", "Input", "Input", "The program's arguments, and what it reads"});
  if (own == nullptr) return tabs;
  tabs.push_back({Details::output, "Output", "Printed output", "Output", "What your program printed"});
  if (screen.offers(Feature::counters) || shown == Details::counters)
    tabs.push_back(
        {Details::counters, "Counters", "Memory counters", "Counters", "How much memory each line moves"});
  if (screen.offers(Feature::debugger)) {
    tabs.push_back(
        {Details::thread, "Thread", "Debug a thread", "Debug", "Step one thread, and read its variables"});
  } else if (screen.offers(Feature::thread_tab) || shown == Details::thread) {
    tabs.push_back(
        {Details::thread, "Thread", "Chosen thread", "Thread", "What the thread that you click did"});
  }
  if (screen.view->on_hardware())
    tabs.push_back({Details::gpu, "GPU", "Real GPU", "GPU", "What was measured on the card"});
  return tabs;
}

FindingsTab findings_tab(const Screen& screen) {
  const RunState& run = screen.bench().run;
  FindingsTab tab;
  if (screen.view && !run.problem.empty()) tab.notes.push_back(remark(run.problem, Tone::error));
  if (run.failed_to_compile || screen.own_run() == nullptr) {
    add_diagnostics(tab.notes, screen);
  } else if (screen.view->state.hides_answers()) {
    tab.notes.push_back(remark("Hidden until the answer is revealed."));
  } else if (screen.bench().lesson.is_untried) {
    tab.notes.push_back(
        remark("The lab runs your program whenever you change it, and lists here any mistakes that it finds. "
               "To run the starter as it is, press Run."));
  } else {
    // The remark would flicker while someone types, so it waits until the new run turns out to be long.
    if (screen.bench().outdated && screen.bench().activity.running >= std::chrono::seconds(1))
      tab.notes.push_back(remark("The code has changed since the run below.", Tone::warning));
    add_findings(tab.notes, screen);
    add_diagnostics(tab.notes, screen);
    const Recording& recording = *screen.own_run();
    tab.shows_output =
        recording.findings.empty() && !recording.output.empty() && recording.output.size() < 400;
  }
  return tab;
}

Offer finding_offer(const Screen& screen, std::size_t finding) {
  return {.name = fmt::format("Show finding {}", finding + 1),
          .command = command::ShowFinding{finding},
          .label = "Show me",
          .line = screen.own_run()->findings[finding].line.line};
}

CountersTab counters_tab(const Screen& screen) {
  const views::View& view = *screen.view;
  if (view.library != nullptr) return {"A library's kernels are closed, so its calls have no counters."};
  if (view.launch == nullptr) return {"No kernel has been launched."};
  const Launch& launch = view.launch->launch();
  CountersTab tab{.totals = views::time_figures(view.recording, launch)};
  std::ranges::move(views::figures_of(launch.counters), std::back_inserter(tab.totals));
  for (const auto& [line, counters] : launch.lines) {
    std::string words;
    for (const views::Figure& figure : views::figures_of(counters)) {
      if (figure.of_memory)
        words += fmt::format("{}{}: {}", words.empty() ? "" : "\n", figure.name, figure.value);
    }
    if (!words.empty()) tab.lines.emplace_back(fmt::format("Line {}", line.line), words);
  }
  return tab;
}

std::optional<Note> timing_note(const Screen& screen) {
  if (!screen.view->on_hardware() || screen.view->recording.optimized || !screen.bench().document)
    return std::nullopt;
  RunSettings settings = screen.bench().run.settings;
  settings.optimized = true;
  Note note = remark("That needs the optimised build.");
  note.offers.push_back(
      {"Time it", command::Configure{settings}, "Times the kernel and the copies, without the lab's checks"});
  return note;
}

bool shows_debugger(const Screen& screen) {
  const views::ViewState& state = screen.view->state;
  return !state.hides_answers() && (screen.offers(Feature::debugger) || state.cursor);
}

Offer step_line_offer(views::Direction direction) {
  const bool forwards = direction == views::Direction::forwards;
  return {.name = forwards ? "Next line" : "Previous line",
          .command = command::StepLine{direction},
          .tip = forwards ? "Run one line of this thread" : "Take this thread back by one line",
          .key = forwards ? "F10" : "Shift+F10",
          .details = Details::thread};
}

Offer continue_offer(views::Direction direction) {
  const bool forwards = direction == views::Direction::forwards;
  return {.name = forwards ? "Continue" : "Continue backwards",
          .command = command::Continue{direction},
          .tip = forwards ? "Go on to the next time that a breakpoint is hit"
                          : "Go back to the last time that a breakpoint was hit",
          .key = forwards ? "F8" : "Shift+F8",
          .details = Details::thread};
}

std::string breakpoint_place(const Screen& screen, const views::Breakpoint& breakpoint) {
  const auto [file, line] = breakpoint.line;
  const std::vector<SourceFile>& sources = screen.own_run()->sources;
  if (file == 0 || file >= sources.size()) return fmt::format("line {}", line);
  return fmt::format("{}:{}", std::filesystem::path(sources[file].path).filename().string(), line);
}

std::vector<Offer> breakpoint_thread_offers(const Screen& screen, const views::Breakpoint& breakpoint) {
  const views::View& view = *screen.view;
  const bool is_of_host = std::ranges::count(screen.own_run()->calls, breakpoint.line, &Call::line) > 0;
  std::vector<Offer> offers;
  if (is_of_host || view.launch == nullptr || view.launch->launch().lines.empty()) return offers;
  const auto offer = [&](std::optional<ThreadId> thread) {
    offers.push_back({.name = thread ? "Only " + describe(*thread, view.launch->launch()) : "Any thread",
                      .command = command::SetBreakpoint{{breakpoint.line, breakpoint.condition, thread}},
                      .selected = breakpoint.thread == thread,
                      .details = Details::thread});
  };
  offer(std::nullopt);
  if (breakpoint.thread) offer(breakpoint.thread);
  if (view.state.thread && view.state.thread != breakpoint.thread) offer(view.state.thread);
  return offers;
}

}  // namespace stridelab::presentation
