#include "window/panels/debugger_panel.hpp"

#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <utility>

#include "pictures/debugging.hpp"
#include "presentation/code.hpp"
#include "presentation/details.hpp"
#include "presentation/picture.hpp"
#include "support/words.hpp"

namespace stridelab::window {
namespace {

using views::Breakpoint;
using views::Direction;

constexpr float debugger_row_height = 26;

/// Sends one of the debugger's commands, and opens the tab that shows what came of it.
void debug(Frame& frame, const command::ForDebugger& command) {
  frame.take({.command = command, .details = Details::thread});
}

void draw_debugger_buttons(Frame& frame, Rect row) {
  Ui& ui = frame.ui;
  Offer previous = step_line_offer(Direction::backwards);
  if (row.width < 340) previous.label = "Back";
  offer_left(frame, row, previous);
  offer_left(frame, row, step_line_offer(Direction::forwards));
  if (frame.bench().debugger.breakpoints.empty()) {
    const char* hint = "Click a line's number to stop there.";
    if (ui.width(hint, 12) <= row.width) ui.text(row, hint, ui.muted(12), Align::right);
    return;
  }
  offer_right(frame, row, continue_offer(Direction::forwards));
  const Offer back = continue_offer(Direction::backwards);
  if (ui.button_right(row, {back.name, button_for(back).tip, Button::Look::raised, Icon::back, ""}))
    frame.take(back);
}

void draw_breakpoint(Frame& frame, const Breakpoint& breakpoint, Rect row) {
  Ui& ui = frame.ui;
  const std::string place = breakpoint_place(frame, breakpoint);
  if (ui.button(
          row.cut_right(debugger_row_height),
          {"Remove breakpoint at " + place, "Remove this breakpoint", Button::Look::flat, Icon::cross, ""}))
    debug(frame, command::RemoveBreakpoint{breakpoint.line});
  if (const MenuGroup choices{"", breakpoint_thread_offers(frame, breakpoint)}; !choices.items.empty()) {
    const Button threads{"Threads at " + place, "Which threads stop here", Button::Look::flat, Icon::down,
                         breakpoint.thread ? "One thread" : "Any thread"};
    ui.menu(row.cut_right(ui.width_of(threads)), threads, [&] { offer_items(frame, choices); });
  }
  row.cut_left(6 + ui.text(Rect(row).cut_left(row.width / 2),
                           (breakpoint.line.file == 0 ? capitalized(place) : place) + ", if", ui.plain(13)));

  // What is typed stays in the field until the session has accepted it, so that a slip can be mended.
  TypedCondition& typed = frame.state().conditions[breakpoint.line];
  if (std::exchange(typed.in_use, breakpoint.condition) != breakpoint.condition)
    typed.text = breakpoint.condition;
  if (ui.text_field("Condition at " + place, row, typed.text, false))
    debug(frame, command::SetBreakpoint{{breakpoint.line, typed.text, breakpoint.thread}});
  if (ImGui::IsItemActive()) return;
  if (ImGui::IsItemHovered()) ui.tooltip({"Type a condition, such as i == 37, and press Enter"});
  if (typed.text.empty())
    ui.text(row.inset(8, 0),
            views::best_fit({"a condition, such as i == 37", "a condition"}, row.width - 20, 12.5F),
            ui.muted());
}

}  // namespace

void draw_debugger(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  const DebuggerState& debugger = frame.bench().debugger;
  std::erase_if(frame.state().conditions, [&](const auto& entry) {
    return std::ranges::count(debugger.breakpoints, entry.first, &Breakpoint::line) == 0;
  });
  const bool has_controls = shows_debugger(frame);
  if (has_controls) {
    draw_debugger_buttons(frame, area.cut_top(debugger_row_height));
    area.cut_top(4);
  }
  ui.scroll("debugger", area, [&](Rect& rest) {
    for (const Breakpoint& breakpoint :
         std::span(debugger.breakpoints).first(has_controls ? debugger.breakpoints.size() : 0)) {
      draw_breakpoint(frame, breakpoint, rest.cut_top(debugger_row_height));
      rest.cut_top(4);
    }
    ui.write(rest, debugger.message, {ui.theme().warning, 13});
    Rect used = rest;
    views::Drawing drawing;
    views::draw_thread(drawing, *frame.view, rest);
    used.height = rest.y - used.y;
    show_drawing(frame, "thread", used, drawing, *frame.view);
  });
}

void follow_pointer_for_debugger(Frame& frame, const editor::EditorResponse& response, std::uint32_t file) {
  if (!response.hovered_line) return;
  const SourceLine line{file, *response.hovered_line};
  const bool is_set = std::ranges::count(frame.bench().debugger.breakpoints, line, &Breakpoint::line) > 0;
  if (response.clicked_gutter) {
    is_set ? debug(frame, command::RemoveBreakpoint{line}) : debug(frame, command::SetBreakpoint{{line}});
  } else if (response.hovers_gutter && !response.hovers_mark) {
    frame.ui.tooltip({is_set ? "Click to remove this breakpoint" : "Click to stop before this line"});
  } else if (auto lines = value_of_name(frame, response.hovered_name, line.line); !lines.empty()) {
    frame.ui.tooltip(std::move(lines), true);
  }
}

float launch_row_height(const Frame& frame) { return has_launch_row(frame) ? debugger_row_height + 2 : 0; }

void draw_launch_row(Frame& frame, Rect row) {
  Ui& ui = frame.ui;
  const auto [place, launches] = views::count_launches(*frame.view);
  row.cut_bottom(2);
  const Button speed{"Play speed", "How fast the timeline plays", Button::Look::flat, Icon::down,
                     play_speed_label(frame)};
  ui.menu(row.cut_right(ui.width_of(speed)), speed,
          [&] { offer_items(frame, {"", play_speed_offers(frame)}); });

  row.cut_left(6 + ui.text(row, "Launch", ui.plain(13)));
  auto number = static_cast<std::int64_t>(place + 1);
  if (ui.number_field("Launch number",
                      row.cut_left(20 + ui.width(std::to_string(launches) + "0", 13, Font::mono)), number))
    frame.send(command::GoToLaunch{static_cast<std::size_t>(std::max<std::int64_t>(number, 1) - 1)});
  row.cut_left(6);
  row.cut_left(6 + ui.text(row, fmt::format("of {}", launches), ui.plain(13)));
  if (ui.button_left(row, {"Previous launch", "The launch of this kernel before this one", Button::Look::flat,
                           Icon::back, ""}))
    frame.send(command::GoToLaunch{std::max<std::size_t>(place, 1) - 1});
  if (ui.button_left(row, {"Next launch", "The launch of this kernel after this one", Button::Look::flat,
                           Icon::forward, ""}))
    frame.send(command::GoToLaunch{place + 1});
}

}  // namespace stridelab::window
