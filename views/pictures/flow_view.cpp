#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <map>
#include <ranges>
#include <set>

#include "pictures/debugging.hpp"
#include "pictures/flow_regions.hpp"
#include "pictures/grid_shape.hpp"
#include "pictures/picture_parts.hpp"

namespace stridelab::views {
namespace {

/// The step that wrote a node's value, counted from 1. Step 0 stands for the values from before the launch.
std::uint32_t step_written(const View& view, const FlowNode& node) {
  return node.write ? view.launch->step_of(node.write->access()) + 1 : 0;
}

std::optional<LaneAccess> latest_write(const View& view, ThreadId thread) {
  const LaunchReplay& launch = *view.launch;
  const auto accesses = launch.accesses_of(thread);
  auto i = accesses.begin() + view.accesses_done(thread);
  for (int tried = 0; i != accesses.begin() && tried < 4096; ++tried) {
    const TracedAccess& access = launch.trace().accesses[*--i];
    const std::uint32_t lane = thread.thread % warp_size;
    if (access.op != Op::read && has_lane(access.lanes, lane)) return LaneAccess(*i, lane);
  }
  return std::nullopt;
}

/// The latest write to the selected cell or, if there is none, the selected thread's latest write. With
/// neither, it is that of the block's first or last thread, whichever has more to show, since the first
/// element of a scan comes from itself alone.
std::optional<LaneAccess> write_to_explain(const View& view) {
  const LaunchReplay& launch = *view.launch;
  if (const auto touch = view.cell ? view.last_touch(*view.cell) : std::nullopt) {
    if (launch.access(*touch).op != Op::read) return touch;
  }
  const ThreadId thread = view.state.thread.value_or(view.owner());
  const auto first = latest_write(view, thread);
  if (!first || view.state.thread || view.thread || !view.launch_ended()) return first;
  const auto last =
      latest_write(view, {thread.block, static_cast<std::uint32_t>(launch.launch().block.count() - 1)});
  const auto size = [&](LaneAccess write) {
    return view.replay.flow(launch, launch.cell(write), write)->nodes.size();
  };
  return last && size(*last) > size(*first) ? last : first;
}

/// Places the nodes in columns, in the order in which they were written. The values of one step share a
/// column with those of the step before if nothing flows between them. If not all columns fit, the earliest
/// are dropped, and their nodes get empty rectangles.
struct FlowLayout {
  FlowLayout(const View& view, const Flow& flow, Rect area) : rects(flow.nodes.size()) {
    fill_columns(view, flow);
    const auto room = static_cast<std::size_t>(std::max(2.0F, area.width / 40));
    cut_short = columns.size() > room;
    if (cut_short) columns.erase(columns.begin(), columns.end() - room);
    std::size_t tallest = 1;
    for (std::vector<std::size_t>& nodes : columns) {
      std::ranges::stable_sort(nodes, {}, [&](std::size_t i) { return flow.nodes[i].cell; });
      tallest = std::max(tallest, nodes.size());
    }
    pitch = std::min(area.width / columns.size(), 240.0F);
    const float width = std::min(pitch * 0.58F, 140.0F);
    const float height = std::min(area.height, tallest * 34.0F);
    float x = area.center().x - pitch * columns.size() / 2 + (pitch - width) / 2;
    for (const std::vector<std::size_t>& nodes : columns) {
      const float slot = height / nodes.size();
      const float side = std::clamp(slot - (slot > 6 ? 2 : 0), 1.0F, 26.0F);
      for (std::size_t rank = 0; rank < nodes.size(); ++rank) {
        rects[nodes[rank]] = {x, area.y + (rank + 0.5F) * slot - side / 2, width, side};
      }
      x += pitch;
    }
  }

  void fill_columns(const View& view, const Flow& flow) {
    std::map<std::uint32_t, std::vector<std::size_t>> steps;
    for (std::size_t i = 0; i < flow.nodes.size(); ++i) steps[step_written(view, flow.nodes[i])].push_back(i);
    // Columns are counted from 1 here, so that 0 can mean a node that has none yet.
    std::vector<std::size_t> column_of(flow.nodes.size());
    const auto is_in_last = [&](std::size_t node) { return column_of[node] == columns.size(); };
    const auto follows_last = [&](std::size_t node) {
      return std::ranges::any_of(flow.nodes[node].sources, is_in_last) ||
             std::ranges::any_of(flow.nodes[node].index_sources, is_in_last);
    };
    for (const auto& [step, nodes] : steps) {
      if (columns.empty() || !flow.nodes[columns.back().front()].write ||
          std::ranges::any_of(nodes, follows_last))
        columns.emplace_back();
      for (const std::size_t node : nodes) column_of[node] = columns.size();
      columns.back().insert(columns.back().end(), nodes.begin(), nodes.end());
    }
  }

  std::vector<std::vector<std::size_t>> columns;
  std::vector<Rect> rects;
  float pitch = 0;
  bool cut_short = false;
};

/// Says when a column's values were written, if one phrase is true of them all.
std::string when_written(const View& view, const Flow& flow, const std::vector<std::size_t>& nodes,
                         float room) {
  std::set<std::string> phrases;
  std::set<std::uint32_t> seen;
  for (const std::size_t node : nodes) {
    const std::uint32_t number = step_written(view, flow.nodes[node]);
    if (number == 0) return "at launch";
    if (!seen.insert(number).second) continue;
    const ReplayStep& step = view.launch->steps()[number - 1];
    phrases.insert(view.recording.buffers[flow.nodes[node].cell.buffer].space == Space::shared &&
                           step.phase > 0
                       ? fmt::format("{}barrier {}", room > 90 ? "after " : "", step.phase)
                       : fmt::format("line {}", step.line.line));
  }
  return phrases.size() <= 2 ? fmt::format("{}", fmt::join(phrases, ", ")) : "";
}

void draw_headings(Drawing& drawing, const View& view, const Flow& flow, const FlowLayout& layout,
                   const Rect& band) {
  for (const std::vector<std::size_t>& nodes : layout.columns) {
    std::string names;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const BufferId buffer = flow.nodes[nodes[i]].cell.buffer;
      if (i == 0 || buffer != flow.nodes[nodes[i - 1]].cell.buffer)
        names += (i == 0 ? "" : ", ") + view.recording.buffers[buffer].name;
    }
    Rect heading{layout.rects[nodes.front()].center().x - layout.pitch / 2, band.y, layout.pitch,
                 band.height};
    drawing.text_inside(heading.cut_top(16), fitted(names, layout.pitch - 2, 10, Font::mono), view.theme.text,
                        12);
    drawing.text_inside(heading.cut_top(14), when_written(view, flow, nodes, layout.pitch), view.theme.muted,
                        11, Font::regular);
  }
}

bool is_by_followed(const View& view, const FlowNode& node) {
  return node.write && view.thread == view.launch->thread(*node.write);
}

void draw_edges(Drawing& drawing, const View& view, const Flow& flow, const FlowLayout& layout) {
  const Theme& theme = view.theme;
  for (std::size_t i = 0; i < flow.nodes.size(); ++i) {
    const Rect& to = layout.rects[i];
    const auto draw_edge = [&](std::size_t source, Color color) {
      const Rect& from = layout.rects[source];
      if (from.empty() || to.empty()) return;
      const Line line{{from.right(), from.center().y}, {to.x, to.center().y}, color, 1};
      to.height >= 10 ? drawing.arrow(line) : drawing.add(line);
    };
    for (const std::size_t source : flow.nodes[i].sources)
      draw_edge(source, is_by_followed(view, flow.nodes[i]) ? theme.text : theme.muted.with_alpha(0.6F));
    for (const std::size_t source : flow.nodes[i].index_sources) draw_edge(source, theme.warning);
  }
}

void draw_nodes(Drawing& drawing, const View& view, const Flow& flow, const FlowLayout& layout) {
  const Theme& theme = view.theme;
  for (std::size_t i = 0; i < flow.nodes.size(); ++i) {
    const FlowNode& node = flow.nodes[i];
    const Rect& rect = layout.rects[i];
    if (rect.empty()) continue;
    const Buffer& buffer = view.recording.buffers[node.cell.buffer];
    const bool is_outside = static_cast<std::uint64_t>(node.cell.index) >= buffer.elements();
    const Color fill = is_outside   ? theme.bad
                       : node.write ? thread_color(view, view.launch->thread(*node.write))
                                    : theme.border;
    drawing.add(Box{rect, fill, rect.height >= 12 ? 4.0F : 0.0F,
                    is_by_followed(view, node) ? theme.text : Color{}, 1.5F});
    drawing.hits.push_back({rect, node.cell});
    if (rect.height < 11) continue;
    const std::string value = flow_value(*view.launch, node);
    const std::string name = buffer.element_name(node.cell.index);
    const std::string index = fmt::format("[{}]", node.cell.index);
    const std::string words =
        value.empty()
            ? best_fit({name, index}, rect.width - 4, 11, Font::mono)
            : best_fit({fmt::format("{} = {}", name, value), fmt::format("{} {}", index, value), value},
                       rect.width - 4, 11, Font::mono);
    drawing.text_inside(rect, words, ink_on(fill), 12);
  }
}

/// Writes each element's row and column beside the first and the last columns, where there is room. In a
/// matrix, a wrong index is far easier to see that way.
void draw_places(Drawing& drawing, const View& view, const Flow& flow, const FlowLayout& layout,
                 const Rect& area) {
  const auto draw_place = [&](std::size_t node, const Rect& room, Align align) {
    const std::string words = place_words(view, flow.nodes[node].cell);
    if (room.height >= 14 && !words.empty() && text_width(words, 12) <= room.width)
      drawing.text_line(room, {words}, view.theme.muted, 12, Font::regular, align);
  };
  for (const std::size_t node : layout.columns.front()) {
    const Rect& box = layout.rects[node];
    draw_place(node, {area.x, box.y, box.x - area.x - 8, box.height}, Align::right);
  }
  if (layout.columns.size() == 1) return;
  for (const std::size_t node : layout.columns.back()) {
    const Rect& box = layout.rects[node];
    draw_place(node, {box.right() + 8, box.y, area.right() - box.right() - 8, box.height}, Align::left);
  }
}

/// Draws the flow as boxes and arrows. Returns whether all of it fitted.
bool draw_graph(Drawing& drawing, const View& view, const Flow& flow, Rect area) {
  const Rect headings = area.cut_top(36);
  const FlowLayout layout(view, flow, area);
  draw_headings(drawing, view, flow, layout, headings);
  draw_edges(drawing, view, flow, layout);
  draw_nodes(drawing, view, flow, layout);
  draw_places(drawing, view, flow, layout, area);
  return !layout.cut_short;
}

std::string key_words(const Flow& flow, bool all_fits) {
  if (!flow.complete) return "There is more than this: only the latest part was followed.";
  if (!all_fits) return "Only the latest part fits. Click a box to follow it further back.";
  if (flow.uses_unrecorded) return "It also used values that are not traced, such as a texture's.";
  if (flow.nodes.size() == 1)
    return "It was not computed from memory, though a value there may have decided an if.";
  if (would_tangle(flow)) return "The coloured elements went into it, from left to right.";
  const bool has_indices =
      std::ranges::any_of(flow.nodes, [](const FlowNode& node) { return !node.index_sources.empty(); });
  return has_indices ? "An amber arrow is a value that only went into an index."
                     : "A box is an element and its value, in its writer's colour.";
}

/// A wide store writes several cells, of which the chosen one is meant.
Cell cell_to_explain(const View& view, LaneAccess write) {
  const bool is_chosen = view.cell && view.last_touch(*view.cell) == write;
  return is_chosen ? *view.cell : view.launch->cell(write);
}

std::string node_words(const View& view, const FlowNode& node) {
  const std::string name = view.recording.buffers[node.cell.buffer].element_name(node.cell.index);
  const std::string value = flow_value(*view.launch, node);
  return value.empty() ? name : fmt::format("{} = {}", name, value);
}

std::string list_nodes(const View& view, const Flow& flow, const std::vector<std::size_t>& nodes) {
  std::vector<std::string> words;
  for (const std::size_t node : nodes | std::views::take(most_arrows_into_a_cell))
    words.push_back(node_words(view, flow.nodes[node]));
  if (nodes.size() > words.size()) words.push_back(fmt::format("{} more", nodes.size() - words.size()));
  return fmt::format("{}", fmt::join(words, " and "));
}

std::string node_sentence(const View& view, const Flow& flow, std::size_t place) {
  const FlowNode& node = flow.nodes[place];
  const std::string when = when_written(view, flow, {place}, std::numeric_limits<float>::max());
  std::string words =
      fmt::format("{} ({}) was written by {}", node_words(view, node), when,
                  stridelab::describe(view.launch->thread(*node.write), view.launch->launch()));
  if (!node.sources.empty()) words += ", from " + list_nodes(view, flow, node.sources);
  if (!node.index_sources.empty())
    words += ", with an index from " + list_nodes(view, flow, node.index_sources);
  return words + ".";
}

}  // namespace

std::vector<std::string> flow_sentences(const View& view) {
  const auto write = write_to_explain(view);
  if (!write || !has_origins(view.launch->trace(), *write)) return {};
  const std::shared_ptr<const Flow> flow =
      view.replay.flow(*view.launch, cell_to_explain(view, *write), *write);
  std::vector<std::size_t> written;
  for (std::size_t i = 0; i < flow->nodes.size(); ++i) {
    if (flow->nodes[i].write) written.push_back(i);
  }
  std::ranges::stable_sort(written, std::greater{},
                           [&](std::size_t i) { return step_written(view, flow->nodes[i]); });
  std::vector<std::string> sentences;
  sentences.reserve(written.size());
  for (const std::size_t node : written) sentences.push_back(node_sentence(view, *flow, node));
  return sentences;
}

void draw_flow(Drawing& drawing, const View& view, Rect area) {
  const auto write = write_to_explain(view);
  if (!write) {
    draw_notice(drawing, view.theme, area, "Nothing has been written yet",
                "Step forward, or click a written cell on the map.");
    return;
  }
  if (!has_origins(view.launch->trace(), *write)) {
    const bool is_too_large = view.launch->trace().history == History::partial;
    area.cut_top(area.height / 3);
    drawing.text_line(area.cut_top(26), {"Flow was not recorded here"}, view.theme.text, 15, Font::bold);
    const char* remedy = is_too_large         ? " Choose an earlier cell, or make the problem smaller."
                         : view.on_hardware() ? " Run the program on the simulator to see Flow."
                                              : " Run the program itself to see Flow.";
    return drawing.paragraph(area, why_no_history(view) + remedy, view.theme.muted, 13);
  }
  const Cell cell = cell_to_explain(view, *write);
  const std::shared_ptr<const Flow> flow = view.replay.flow(*view.launch, cell, *write);
  const std::string words =
      "What " + view.recording.buffers[cell.buffer].element_name(cell.index) + " was computed from";
  const std::string writer = stridelab::describe(view.launch->thread(*write), view.launch->launch());
  drawing.text_line(area.cut_top(22), {words + ", by " + writer, words}, view.theme.text, 13);
  const Rect key = area.cut_bottom(24);
  bool all_fits = true;
  if (would_tangle(*flow)) {
    draw_flow_regions(drawing, view, *flow, area);
  } else {
    all_fits = draw_graph(drawing, view, *flow, area);
  }
  drawing.text_line(key, {key_words(*flow, all_fits)}, view.theme.muted, 12);
}

}  // namespace stridelab::views
