#include "presentation/code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pictures/debugging.hpp"
#include "pictures/navigation.hpp"

namespace stridelab::presentation {

using namespace session;

namespace {

bool names_file(const std::string& spelled, const std::filesystem::path& file) {
  return spelled == file.native() ||
         (!spelled.empty() && std::filesystem::absolute(spelled).lexically_normal() == file);
}

}  // namespace

std::filesystem::path shown_file(const Screen& screen) {
  const WorkbenchState& bench = screen.bench();
  if (bench.listing) return bench.listing->path;
  return bench.document ? bench.document->path : bench.subject.path;
}

bool is_shown_file(const Screen& screen, const std::string& path) {
  return names_file(path, shown_file(screen));
}

bool can_show_file(const Screen& screen, const std::string& path) {
  return std::ranges::any_of(screen.bench().files,
                             [&](const FileTab& tab) { return names_file(path, tab.path); });
}

std::string tab_label(const Screen& screen, const FileTab& tab) {
  const auto name_of = [](const FileTab& one) { return one.path.filename(); };
  if (std::ranges::count(screen.bench().files, name_of(tab), name_of) == 1) return name_of(tab);
  return tab.path.parent_path().filename() / name_of(tab);
}

bool has_error(const Screen& screen, const FileTab& tab) {
  const RunState& run = screen.bench().run;
  const auto is_here = [&](Severity severity, const std::string& file) {
    return severity == Severity::error && names_file(file, tab.path);
  };
  if (tab.has_problem) return true;
  if (run.failed_to_compile)
    return std::ranges::any_of(run.diagnostics,
                               [&](const Diagnostic& one) { return is_here(one.severity, one.file); });
  const Recording* recording = screen.own_run();
  return recording != nullptr && !screen.view->state.hides_answers() &&
         std::ranges::any_of(recording->findings, [&](const Finding& one) {
           return one.line.known() && !screen.bench().lesson.is_gap(one) &&
                  is_here(one.severity, recording->sources.at(one.line.file).path);
         });
}

Paragraph save_state(const Screen& screen) {
  const auto& document = screen.bench().document;
  if (!document) return {"a recording: read only", Tone::muted};
  if (!document->problem.empty()) return {"not saved", Tone::error};
  return {document->has_unsaved_edits ? "editing" : "saved", Tone::muted};
}

std::optional<Offer> own_code_offer(const Screen& screen) {
  if (!screen.bench().document || !screen.bench().listing) return std::nullopt;
  return Offer{"Back to my code", command::ShowOwnCode{}};
}

bool takes_more_sources(const Screen& screen) {
  const WorkbenchState& bench = screen.bench();
  return bench.document && !bench.listing && screen.lesson() == nullptr && !bench.subject.is_header;
}

std::optional<Offer> remove_source_offer(const Screen& screen) {
  const std::filesystem::path shown = shown_file(screen);
  if (!takes_more_sources(screen) || std::ranges::count(screen.bench().subject.more_files, shown) == 0)
    return std::nullopt;
  return Offer{"Build without " + shown.filename().string(), command::RemoveSource{shown}};
}

std::optional<std::uint32_t> own_source(const Screen& screen) {
  if (screen.own_run() == nullptr || (screen.bench().outdated && !screen.bench().listing))
    return std::nullopt;
  const auto& sources = screen.own_run()->sources;
  const auto found = std::ranges::find_if(
      sources, [&](const SourceFile& source) { return is_shown_file(screen, source.path); });
  return found == sources.end() ? std::nullopt : std::optional<std::uint32_t>(found - sources.begin());
}

std::optional<std::uint32_t> shown_source(const Screen& screen) {
  return !screen.bench().lesson.example ? own_source(screen) : std::nullopt;
}

std::vector<CodeMark> code_marks(const Screen& screen) {
  std::vector<CodeMark> marks;
  const auto add = [&](CodeMark mark) {
    if (mark.line != 0) marks.push_back(std::move(mark));
  };
  for (const Diagnostic& diagnostic : screen.bench().run.diagnostics) {
    if (!is_shown_file(screen, diagnostic.file)) continue;
    const auto& meaning = diagnostic.explanation;
    add({diagnostic.line, tone_of(diagnostic.severity), std::string(to_string(diagnostic.severity)),
         meaning ? std::vector{meaning->title, meaning->hint, diagnostic.message}
                 : std::vector{diagnostic.message}});
  }
  const auto file = own_source(screen);
  if (!file || screen.view->state.hides_answers()) return marks;
  // In the Speed view a line's first mark is its cost, which is unknown if the run has an error.
  if (const SourceLine line = views::costly_line(*screen.view); line.file == shown_source(screen))
    add({line.line, Tone::warning, "costs most", {"This line costs most of the estimated time"}});
  const LessonState& lesson = screen.bench().lesson;
  for (const Finding& finding : screen.own_run()->findings) {
    std::string label(to_string(finding.kind));
    std::ranges::replace(label, '-', ' ');
    if (finding.line.file == file && !lesson.is_untried && !lesson.is_gap(finding))
      add({finding.line.line, tone_of(finding.severity), label, {finding.title, finding.what}});
  }
  return marks;
}

SourceLine current_line(const views::View& view) {
  if (const SourceLine line = views::stepped_line(view); line.known()) return line;
  if (const SourceLine line = views::costly_line(view); line.known()) return line;
  if (view.state.picture == views::Picture::warp && view.state.access && view.launch != nullptr &&
      *view.state.access < view.launch->trace().accesses.size()) {
    return view.launch->trace().accesses[*view.state.access].line;
  }
  if (view.cell && view.moment.steps == views::Moment::whole &&
      view.moment.call == view.launch->launch().call) {
    if (const SourceLine line = views::line_behind(view, *view.cell); line.known()) return line;
  }
  return view.state.moment ? view.replay.line_at(view.moment) : SourceLine{};
}

std::vector<LaneNote> lane_notes(const Screen& screen) {
  std::vector<LaneNote> notes;
  const auto file = shown_source(screen);
  if (!file || screen.view->launch == nullptr || screen.view->state.picture != views::Picture::warp)
    return notes;
  for (const auto& [line, counters] : screen.view->launch->launch().lines) {
    if (line.file != file || counters.warp_steps == 0) continue;
    const float lanes = static_cast<float>(counters.active_lanes) / counters.warp_steps;
    notes.push_back({line.line, fmt::format("{:2.0f}/32", lanes), lanes > 28 ? Tone::good : Tone::warning,
                     lanes / warp_size});
  }
  return notes;
}

std::optional<std::vector<std::uint32_t>> breakpoint_lines(const Screen& screen) {
  const auto file = own_source(screen);
  if (!file || !screen.offers(Feature::debugger)) return std::nullopt;
  std::vector<std::uint32_t> lines;
  for (const views::Breakpoint& breakpoint : screen.bench().debugger.breakpoints) {
    if (breakpoint.line.file == file) lines.push_back(breakpoint.line.line);
  }
  return lines;
}

std::vector<std::string> value_of_name(const Screen& screen, std::string_view name, std::uint32_t line) {
  const auto file = shown_source(screen);
  if (!file || name.empty()) return {};
  return views::describe_name(*screen.view, name, {*file, line});
}

}  // namespace stridelab::presentation
