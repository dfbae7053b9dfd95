#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>

#include "pictures/slide.hpp"
#include "presentation/code.hpp"
#include "text/prose.hpp"
#include "vocabulary/cuda_names.hpp"
#include "window/panels/debugger_panel.hpp"
#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

/// The marked lines of the file in the editor. `tips[i]` is the tooltip for `lines[i]`.
struct Marks {
  std::vector<editor::LineMark> lines;
  std::vector<std::vector<std::string>> tips;
};

Marks marks_of(const Frame& frame) {
  std::vector<CodeMark> all = code_marks(frame);
  const SourceLine hovered = frame.state().hovered_line;
  if (hovered.known() && hovered.file == shown_source(frame) && !frame.view->state.hides_answers())
    all.push_back({hovered.line, Tone::note});
  Marks marks;
  for (CodeMark& mark : all) {
    marks.lines.push_back(
        {mark.line, Painter::packed(tone_color(frame.ui.theme(), mark.tone)), std::move(mark.label)});
    marks.tips.push_back(std::move(mark.tip));
  }
  return marks;
}

std::vector<editor::GutterNote> gutter_notes(const Frame& frame) {
  std::vector<editor::GutterNote> notes;
  for (const LaneNote& note : lane_notes(frame))
    notes.push_back(
        {note.line, note.text, Painter::packed(tone_color(frame.ui.theme(), note.tone)), note.share});
  return notes;
}

/// Draws a demonstration's caption. It is hidden while presenting and in scenes, where the lecturer explains.
void draw_caption(Frame& frame, Rect& area) {
  Ui& ui = frame.ui;
  const std::string& words = frame.bench().subject.watch;
  if (words.empty() || frame.snapshot.presenting || frame.snapshot.deck.current) return;
  area.cut_top(4);
  ui.card(area, views::mix(ui.theme().panel, ui.theme().accent, 0.12F), [&](Rect& inside) {
    inside.cut_top(2);
    ui.write(inside, words, ui.plain(13));
  });
  area.cut_top(4);
}

/// Scrolls once to the run's first error, or else to the kernel that is drawn. Lessons scroll to a step
/// instead.
void scroll_to_first_run(Frame& frame) {
  if (frame.lesson() != nullptr || std::exchange(frame.state().has_scrolled, true)) return;
  const views::View& view = *frame.view;
  SourceLine line;
  if (view.recording.has(Severity::error)) {
    line = view.recording.findings.front().line;
  } else if (view.launch != nullptr && !view.launch->steps().empty()) {
    line = view.launch->steps().front().line;
  }
  if (line.known() && line.file == shown_source(frame)) frame.state().editor.scroll_to_line(line.line);
}

/// Brings the arrow's line into view when it moves. A step into another file shows that file, unless the user
/// is typing, the timeline is playing, or a scene has chosen the lines.
void follow_current_line(Frame& frame, SourceLine now, std::uint32_t shown_file) {
  PanelState& state = frame.state();
  if (std::exchange(state.followed_line, now) == now || !now.known()) return;
  if (now.file == shown_file) return state.editor.scroll_to_line(now.line);
  if (!ImGui::GetIO().WantTextInput && !frame.bench().playing && !state.excerpt) visit_line(frame, now);
}

/// A slide's code is as small as its text may be, unless the user has enlarged the code.
float code_pixel_size(const Frame& frame) {
  const float size = frame.preferences.code_size - (frame.state().shrinks_code ? 1 : 0);
  const float on_slide = views::least_slide_text + std::max(size - Preferences{}.code_size, 0.0F);
  return Painter::pixel_size(frame.snapshot.presenting ? on_slide : size, Font::mono);
}

void follow_pointer(Frame& frame, const editor::EditorResponse& response, const Marks& marks) {
  if (!response.hovered_line) return;
  if (const CudaName* name = response.hovered_help; name != nullptr && !frame.snapshot.presenting)
    frame.ui.tooltip({std::string(name->signature), std::string(name->help)}, true);
  if (shown_source(frame) == 0U) frame.next_view.lit_line = *response.hovered_line;
  const auto mark = std::ranges::find(marks.lines, *response.hovered_line, &editor::LineMark::line);
  const std::size_t place = mark - marks.lines.begin();
  if (response.hovers_mark && place < marks.tips.size()) frame.ui.tooltip(marks.tips[place]);
}

}  // namespace

editor::EditorColors editor_colors(const views::Theme& theme) {
  const auto either = [&](std::uint32_t dark, std::uint32_t light) {
    return Painter::packed(views::rgb(theme.dark ? dark : light));
  };
  return {.text = Painter::packed(theme.text),
          .faint = either(0x6B7688, 0x7C8797),
          .accent = Painter::packed(theme.accent),
          .keyword = either(0xC9A0F5, 0x7A3DC2),
          .cuda = Painter::packed(theme.accent),
          .number = either(0xF0B775, 0xA15200),
          .string = either(0x9AD6A2, 0x1C7A3C),
          .comment = Painter::packed(theme.muted),
          .directive = either(0xE595BC, 0xB0306E)};
}

std::optional<float> unwrapped_code_width(const Frame& frame) {
  const auto& excerpt = frame.state().excerpt;
  if (!excerpt && frame.lesson() == nullptr) return std::nullopt;
  std::size_t columns = frame.bench().lesson.starter_columns;
  std::size_t last_line = frame.state().code.line_count();
  if (excerpt) {
    columns = 0;
    for (const std::string_view line : lines_of(excerpt->text.text()))
      columns = std::max(columns, line.size());
    last_line = excerpt->first_line + excerpt->text.line_count() - 1;
  }
  // The warp picture adds a note to each line. This goes by the first picture, and not by the chosen one, so
  // that the panels keep their places when a tab is clicked.
  const bool has_notes = excerpt ? frame.snapshot.deck.scene()->view.picture == views::Picture::warp
                                 : frame.lesson()->opening.view == "warp";
  const std::vector<editor::GutterNote> notes(has_notes ? 1 : 0, {.text = "32/32"});
  return 2 +
         editor::width_for(
             columns, last_line,
             {.code_font = frame.ui.font(Font::mono), .font_size = code_pixel_size(frame), .notes = notes});
}

void draw_code_panel(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  PanelState& state = frame.state();
  const auto& document = frame.bench().document;
  draw_caption(frame, area);
  if (!state.excerpt || !frame.snapshot.presenting) draw_file_tabs(frame, area.cut_top(26));
  if (!document && !state.listing) return;
  if (document) ui.write(area, document->problem, {ui.theme().bad, 13});

  Marks marks = marks_of(frame);
  const std::vector<editor::GutterNote> notes = gutter_notes(frame);
  if (const auto file = shown_source(frame)) {
    scroll_to_first_run(frame);
    const SourceLine now = current_line(*frame.view);
    const std::uint32_t line = now.file == file ? now.line : 0;
    if (line != 0)
      marks.lines.push_back({.line = line, .color = Painter::packed(ui.theme().accent), .is_pointer = true});
    follow_current_line(frame, now, *file);
  }
  if (!notes.empty()) ui.text(area.cut_bottom(20), lane_notes_caption, ui.muted(12));

  float& size = frame.preferences.code_size;
  ImGui::SetCursorScreenPos({area.x - 14, area.y + 2});
  ImGui::BeginChild("text", {area.width + 26, std::max(area.height, 1.0F)}, ImGuiChildFlags_NavFlattened);
  const auto breakpoints = breakpoint_lines(frame);
  editor::EditorOptions options{editor_colors(ui.theme()), ui.font(Font::mono), code_pixel_size(frame),
                                state.listing.has_value(), marks.lines,         notes};
  options.breakpoints = breakpoints;
  const editor::EditorResponse response =
      state.excerpt ? draw_excerpt(frame, options)
                    : state.editor.draw(state.listing ? "listing" : state.code_path.c_str(),
                                        state.listing ? *state.listing : state.code, options);
  ImGui::EndChild();
  if (ui.inspection != nullptr) {
    ui.inspection->widgets.push_back({"Editor", area});
    ui.inspection->texts.push_back({.name = response.wraps ? "the code wraps" : "the code fits",
                                    .text_size = options.font_size / Painter::ems_in_height(Font::mono)});
    if (state.excerpt) ui.inspection->texts.push_back({"excerpt: " + state.excerpt->text.text()});
    if (const CudaName* name = response.shown_help)
      ui.inspection->texts.push_back({fmt::format("help: {}. {}", name->signature, name->help)});
    for (const editor::LineMark& mark : marks.lines)
      ui.inspection->texts.push_back(
          {fmt::format("line {}: {}", mark.line, mark.is_pointer ? "now" : mark.label)});
    for (const editor::GutterNote& note : notes)
      ui.inspection->texts.push_back({fmt::format("line {}: {}", note.line, note.text)});
  }
  size = std::clamp(size + response.font_size_steps, 8.0F, 40.0F);
  state.editing = response.focused;
  frame.shell.wants_frame = frame.shell.wants_frame || response.needs_frame;
  follow_pointer(frame, response, marks);
  if (const auto file = own_source(frame)) follow_pointer_for_debugger(frame, response, *file);
}

}  // namespace stridelab::window
