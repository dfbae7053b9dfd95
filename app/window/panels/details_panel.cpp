#include <imgui.h>

#include <algorithm>

#include "presentation/details.hpp"
#include "support/utf8.hpp"
#include "window/panels/debugger_panel.hpp"
#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

void draw_note(Frame& frame, const Note& note, Rect& area) {
  Ui& ui = frame.ui;
  Rect title = area;
  for (const Offer& offer : note.offers) {
    const Button button = button_for(offer);
    if (ui.button(title.cut_right(ui.width_of(button)).cut_top(26), button)) {
      frame.take(offer);
      const auto* asked = std::get_if<command::ForWorkbench>(&offer.command);
      if (asked != nullptr && std::holds_alternative<command::ShowFile>(*asked))
        frame.state().focuses_editor = true;
    }
    title.cut_right(8);
  }
  if (!note.title.empty()) {
    title.cut_top(3);
    ui.write(title, note.title, {tone_color(ui.theme(), note.tone), 13.5F, Font::bold});
    area.cut_top(note.offers.empty() ? title.y - area.y : std::max(title.y - area.y, 26.0F) + 2);
  }
  write_paragraphs(ui, note, area);
  area.cut_top(10);
}

/// Returns the offset at which each row starts when `text` is wrapped at `columns`, and then the text's size.
std::vector<std::size_t> line_starts(const std::string& text, std::size_t columns) {
  std::vector<std::size_t> starts{0};
  std::size_t used = 0;
  for (std::size_t i = 0; i < text.size();) {
    const utf8::Character character = utf8::decode(text, i);
    const std::size_t cells = utf8::cells(character.code);
    used += cells;
    if (character.code == '\n') {
      starts.push_back(i + 1);
      used = 0;
    } else if (used > columns) {
      starts.push_back(i);
      used = cells;
    }
    i += character.size;
  }
  if (starts.back() != text.size()) starts.push_back(text.size());
  return starts;
}

void draw_output(Frame& frame, Rect& area) {
  constexpr float line_height = 17;
  constexpr std::size_t most_lines = 100'000;
  Ui& ui = frame.ui;
  const Recording& recording = *frame.own_run();
  if (recording.output.empty()) return ui.write(area, no_output_words, ui.muted(13));
  PanelState& state = frame.state();
  const auto columns = static_cast<std::size_t>(std::max(8.0F, area.width / ui.width("0", 12, Font::mono)));
  const std::pair key(frame.bench().run.runs, columns);
  if (std::exchange(state.output_key, key) != key)
    state.output_lines = line_starts(recording.output, columns);
  const std::vector<std::size_t>& starts = state.output_lines;
  const std::size_t lines = std::min(starts.size() - 1, most_lines);
  if (!recording.has_all_output || lines < starts.size() - 1)
    ui.write(area, more_output_words, {ui.theme().warning, 13});
  const Rect all = area.cut_top(lines * line_height);
  const auto first =
      static_cast<std::size_t>(std::max(0.0F, (ImGui::GetWindowPos().y - all.y) / line_height));
  const std::size_t end =
      std::min(lines, first + 2 + static_cast<std::size_t>(ImGui::GetWindowHeight() / line_height));
  for (std::size_t i = first; i < end; ++i) {
    std::string line = recording.output.substr(starts[i], starts[i + 1] - starts[i]);
    if (line.ends_with('\n')) line.pop_back();
    std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
    ui.text({all.x, all.y + i * line_height, all.width, line_height}, line,
            {ui.theme().text, 12, Font::mono});
  }
}

void draw_findings(Frame& frame, Rect& area) {
  const FindingsTab tab = findings_tab(frame);
  for (const Note& note : tab.notes) draw_note(frame, note, area);
  if (tab.shows_output) draw_output(frame, area);
}

/// Draws a row for each figure: its name, its value and its detail, which wraps onto more lines if it is
/// long.
void draw_figures(Ui& ui, const std::vector<views::Figure>& figures, Rect& area) {
  for (const views::Figure& figure : figures) {
    Rect rest = area;
    ui.text(rest.cut_left(110).cut_top(19), figure.name, ui.muted(13));
    const float value_width = ui.width(figure.value, 13, Font::bold);
    if (value_width > rest.width - 130) {
      ui.write(rest, figure.value, ui.bold(13));
    } else if (value_width > 0) {
      ui.text(rest.cut_left(value_width + 10).cut_top(19), figure.value, ui.bold(13));
    }
    ui.write(rest, figure.detail, ui.muted(13));
    area.cut_top(std::max(rest.y - area.y, 19.0F) + 2);
  }
}

void draw_hardware(Frame& frame, Rect& area) {
  Ui& ui = frame.ui;
  if (const std::optional<Note> note = timing_note(frame)) {
    Rect row = area.cut_top(Ui::control_height);
    area.cut_top(4);
    offer_left(frame, row, note->offers.front(), Button::Look::primary);
    ui.text(row, note->paragraphs.front().text, ui.muted(13));
  }
  draw_figures(ui, views::hardware_figures(*frame.view), area);
}

void draw_counters(Frame& frame, Rect& area) {
  Ui& ui = frame.ui;
  const CountersTab tab = counters_tab(frame);
  ui.write(area, tab.remark, ui.muted(13));
  draw_figures(ui, tab.totals, area);
  area.cut_top(6);
  for (const auto& [line, words] : tab.lines) {
    Rect rest = area;
    ui.text(rest.cut_left(110).cut_top(19), line, ui.muted(13));
    ui.write(rest, words, ui.plain(13));
    area.cut_top(rest.y - area.y + 2);
  }
}

/// Draws as many tabs as fit, and a menu with the rest. The chosen one is always a tab.
void draw_details_tabs(Frame& frame, Rect row) {
  Ui& ui = frame.ui;
  Details& shown = frame.state().details;
  std::vector<DetailsTab> tabs = details_tabs(frame, shown);
  const auto fits = [&](float room) {
    float width = 0;
    for (const DetailsTab& tab : tabs) width += ui.width_of_tab(tab.label);
    return width <= room + 8;
  };
  if (!fits(row.width)) {
    for (DetailsTab& tab : tabs) tab.label = tab.short_label;
  }
  if (!fits(row.width)) {
    const Button more{.name = "More tabs", .look = Button::Look::flat, .icon = Icon::down, .label = "More"};
    const Rect place = row.cut_right(ui.width_of(more));
    std::vector<DetailsTab> others;
    while (tabs.size() > 1 && !fits(row.width)) {
      const auto last = tabs.end() - (tabs.back().details == shown ? 2 : 1);
      others.insert(others.begin(), *last);
      tabs.erase(last);
    }
    ui.menu(place, more, [&] {
      for (const DetailsTab& tab : others) {
        if (ui.menu_item({.name = tab.name, .label = tab.label})) shown = tab.details;
      }
    });
  }
  for (const DetailsTab& tab : tabs) {
    if (ui.tab(row, tab.name, tab.label, shown == tab.details, tab.tip)) shown = tab.details;
  }
}

}  // namespace

void draw_details_panel(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  const RunState& run = frame.bench().run;
  Details& shown = frame.state().details;
  if (std::exchange(frame.state().builds_seen, run.builds) != run.builds && run.failed_to_compile)
    shown = Details::findings;
  // The first run on a real GPU opens the GPU tab, unless it has errors to read first.
  const bool has_gpu = frame.own_run() != nullptr && frame.view->on_hardware();
  if (std::exchange(frame.state().had_gpu, has_gpu) != has_gpu && (has_gpu || shown == Details::gpu))
    shown = has_gpu && !frame.view->recording.has(Severity::error) ? Details::gpu : Details::findings;
  draw_details_tabs(frame, area.cut_top(28));
  area.cut_top(8);
  const bool has_run = frame.own_run() != nullptr;
  const auto scroll = [&](const char* name, void (*draw)(Frame&, Rect&)) {
    ui.scroll(name, area, [&](Rect& rest) { draw(frame, rest); });
  };
  switch (has_run || shown == Details::input ? shown : Details::findings) {
    case Details::input: return draw_input_fields(frame, area);
    case Details::findings: return scroll("findings", draw_findings);
    case Details::output: return scroll("output", draw_output);
    case Details::counters: return scroll("counters", draw_counters);
    case Details::gpu: return scroll("gpu", draw_hardware);
    case Details::thread: return draw_debugger(frame, area);
  }
}

}  // namespace stridelab::window
