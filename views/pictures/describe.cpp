#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "pictures/library_view.hpp"
#include "pictures/picture_parts.hpp"
#include "pictures/speed_words.hpp"
#include "replay/launch_tree.hpp"
#include "support/durations.hpp"
#include "support/text.hpp"
#include "support/words.hpp"

namespace stridelab::views {
namespace {

using Lines = std::vector<std::string>;

std::string who(const View& view, ThreadId thread) {
  return stridelab::describe(thread, view.launch->launch());
}

std::string by_whom(const View& view, LaneAccess touch) {
  const std::string thread = who(view, view.launch->thread(touch));
  return view.launch->passes() > 1 ? fmt::format("{}, on pass {}", thread, view.launch->pass(touch) + 1)
                                   : thread;
}

std::string at_lines(const View& view, std::span<const LaneAccess> touches) {
  std::set<std::uint32_t> lines;
  for (const LaneAccess touch : touches.last(std::min<std::size_t>(touches.size(), 64)))
    lines.insert(view.launch->access(touch).line.line);
  Lines numbers;
  for (const std::uint32_t line : lines) numbers.push_back(std::to_string(line));
  return fmt::format("{}at line{} {}", touches.size() > 1 ? grouped(touches.size()) + " times " : "",
                     lines.size() > 1 ? "s" : "", listed(numbers));
}

void add_global_index(Lines& lines, const View& view, ThreadId thread) {
  const auto sums = global_index_sums(view.launch->launch(), thread);
  for (const auto& [axis, sum] : sums) {
    lines.push_back(sums.size() == 1 ? "global thread " + sum : fmt::format("global {} = {}", axis, sum));
  }
}

/// Adds where a cell lies in its matrix or image, and what it should hold.
void add_meaning(Lines& lines, const View& view, Cell cell) {
  const Buffer& buffer = view.recording.buffers[cell.buffer];
  if (cell.index < 0 || static_cast<std::uint64_t>(cell.index) >= buffer.elements()) return;
  const Expectation* expected = view.expectation(cell.buffer);
  if (expected != nullptr && !expected->wrong.overlapping({cell.index, cell.index + 1}).empty())
    lines.push_back("It should end as " + expected->text(cell.index, buffer.type));
  if (const std::string place = place_words(view, cell); !place.empty())
    lines.push_back(place + (GridShape(view, cell.buffer).is_padding(cell.index)
                                 ? ": padding, which holds no data"
                                 : ""));
}

Lines lines_for(const View& view, Cell cell) {
  if (view.library != nullptr) return describe_library_cell(view, cell);
  const Buffer& buffer = view.recording.buffers[cell.buffer];
  Lines lines{buffer.element_name(cell.index)};
  if (view.launch == nullptr || view.state.hides_answers()) return lines;
  const std::string was =
      view.replay.value(cell, {view.launch->launch().call, 0}, view.owner()).text(buffer.type);
  const std::string now = view.replay.value(cell, view.moment, view.owner()).text(buffer.type);
  if (!now.empty())
    lines[0] +=
        was.empty() || was == now || view.steps == 0 ? "   " + now : fmt::format("   {} → {}", was, now);
  if (cell.index < 0 || static_cast<std::uint64_t>(cell.index) >= buffer.elements()) {
    lines.push_back(
        fmt::format("Out of bounds: {} has {}", buffer.name, counted(buffer.elements(), "element")));
  }
  add_meaning(lines, view, cell);
  const BufferTouches& touches = view.launch->touches(cell.buffer, view.owner());
  const auto writes = view.launch->until(touches.writes_at(cell.index), view.steps);
  const auto reads = view.launch->until(touches.reads_at(cell.index), view.steps);
  const auto shown = view.shown_touches(cell, view.steps);
  if (shown.empty()) {
    lines.emplace_back(!view.launch->trace().has_all_accesses ? "No traced access touched it"
                       : view.launch_ended()                  ? "No thread touched it"
                                                              : "No thread has touched it yet");
    return lines;
  }
  constexpr std::size_t most_named = 3;
  const auto named = shown.last(std::min(shown.size(), most_named));
  for (const LaneAccess touch : named) {
    if (const std::string line = by_whom(view, touch); line != lines.back()) lines.push_back(line);
  }
  if (shown.size() > named.size())
    lines.push_back(fmt::format("and {} before those", grouped(shown.size() - named.size())));
  if (shown.size() == 1) add_global_index(lines, view, view.launch->thread(shown.back()));
  if (const BlockRun* run = run_of(view.launch->launch(), view.launch->thread(shown.back()).block))
    lines.push_back(fmt::format("on multiprocessor {}", run->multiprocessor));
  if (!reads.empty()) lines.push_back("read " + at_lines(view, reads));
  if (!writes.empty()) lines.push_back("written " + at_lines(view, writes));
  return lines;
}

Lines lines_for(const View& view, ThreadId thread) {
  Lines lines{who(view, thread), lane_words(thread)};
  add_global_index(lines, view, thread);
  if (view.state.hides_answers()) return lines;
  const WarpAccesses* run = view.launch->warp_of(thread);
  const std::uint32_t lane = thread.thread % warp_size;
  if (run != nullptr && has_lane(run->outside, lane)) lines.emplace_back("It went out of bounds");
  if ((run == nullptr || !has_lane(run->busy, lane)) && view.launch->trace().has_all_accesses) {
    lines.emplace_back("Idle: it touched no memory");
  }
  return lines;
}

Lines lines_for(const View& view, BlockTarget target) {
  const Launch& launch = view.launch->launch();
  Lines lines{"block " + to_string(launch.grid.at(target.block), launch.grid)};
  if (const BlockRun* run = run_of(launch, target.block)) {
    lines.push_back(fmt::format("It ran on multiprocessor {}, from {} to {}", run->multiprocessor,
                                duration_words(run->start_ns), duration_words(run->end_ns)));
  }
  if (view.state.picture != Picture::blocks) lines.emplace_back("Click to see all that it reads and writes");
  return lines;
}

Lines lines_for(const View& view, BufferTarget target) {
  const Buffer& buffer = view.recording.buffers[target.buffer];
  Lines lines{buffer.name,
              fmt::format("{} × {} in {} memory, {}", grouped(buffer.elements()), buffer.type.name,
                          to_string(buffer.space), counted(buffer.bytes, "byte"))};
  if (buffer.line.known()) lines.push_back(fmt::format("from line {}", buffer.line.line));
  std::string values;
  for (std::int64_t index = 0; values.size() < 48 && !view.state.hides_answers(); ++index) {
    const std::string next =
        view.replay.value({target.buffer, index}, view.moment, view.owner()).text(buffer.type);
    if (next.empty()) break;
    values += next + "  ";
  }
  if (!values.empty()) lines.push_back(values + (values.size() < 48 ? "" : "…"));
  return lines;
}

Lines lines_for(const View&, SliceTarget target) { return {fmt::format("Go to slice {}", target.slice)}; }

Lines lines_for(const View& view, AccessTarget target) {
  const TracedAccess& access = view.launch->trace().accesses[target.access];
  return {fmt::format("Line {} {} {}", access.line.line, verb(access.op),
                      view.recording.buffers[access.buffer].name),
          fmt::format("pass {}", view.launch->pass({target.access, first_lane(access.lanes)}) + 1)};
}

std::string progress_words(const LaunchReplay& launch, Moment moment) {
  if (moment.steps == 0) return "about to start";
  const ReplayStep& step = launch.steps()[moment.steps - 1];
  std::string words = fmt::format("line {}", step.line.line);
  if (launch.passes() > 1) words += fmt::format(", pass {}", grouped(step.pass + 1));
  return step.phase > 0 ? words + fmt::format(", after barrier {}", step.phase) : words;
}

std::string took(const std::optional<MeasuredTime>& time) {
  return time ? ", in " + duration_words(time->median_ms * 1e6) : "";
}

Lines call_lines(const View& view, Moment moment) {
  const Call& call = view.recording.calls[moment.call];
  const std::string outcome = call.succeeded() ? "" : " failed with " + call.error;
  if (call.launch) {
    const Launch& launch = view.recording.launches[*call.launch];
    if (!call.succeeded()) return {spelling(launch), outcome.substr(1)};
    if (moment.steps != Moment::whole)
      return {spelling(launch), progress_words(view.replay.launch(*call.launch), moment)};
    const bool was_stopped =
        view.recording.ending == Ending::stopped || view.recording.ending == Ending::cancelled;
    if (was_stopped && moment.call + 1 == view.recording.calls.size())
      return {spelling(launch), "was the last call before the run was stopped"};
    return {spelling(launch), "has ended" + (launch.hardware ? took(launch.hardware->timing) : "")};
  }
  if (const LibraryCall* work = view.recording.library_call(moment.call); work != nullptr && call.succeeded())
    return {call.function, fmt::format("line {}, {}", call.line.line, work->formula)};
  Lines names;
  for (const auto& place : {call.source, call.target}) {
    if (place) names.push_back(view.recording.buffers[place->buffer].name);
  }
  std::string heading = call.function;
  if (!names.empty()) heading += " " + names.front() + (names.size() > 1 ? " → " + names.back() : "");
  return {heading,
          fmt::format("line {}{}{}{}", call.line.line,
                      call.bytes > 0 ? ", " + counted(call.bytes, "byte") : "", took(call.timing), outcome)};
}

Lines lines_for(const View& view, Moment moment) {
  Lines lines = call_lines(view, moment);
  if (const auto& origin = view.recording.calls[moment.call].origin) {
    lines.push_back(
        fmt::format("From {}, in {}", origin_words(view.recording, *origin), stream_words(origin->stream)));
  }
  const SpeedSummary& summary = view.replay.speed();
  const auto place = summary.group_of(moment.call);
  if (!place || !view.state.shows_speed()) return lines;
  const Call& call = view.recording.calls[moment.call];
  if (call.launch && moment.steps == Moment::whole) lines[1] = fmt::format("line {}", call.line.line);
  lines.push_back(fmt::format("Estimated for {}: {}", card_words(view.recording.card),
                              time_words(*estimated_ms(view.recording, call))));
  if (const WorkGroup& group = summary.groups()[*place]; group.count > 1) {
    lines.push_back(fmt::format("It is one of {} that take {} in all, from {} to {} each",
                                grouped(group.count), time_words(group.total_ms), time_words(group.least_ms),
                                time_words(group.most_ms)));
  }
  return lines;
}

Lines lines_for(const View&, Resource resource) {
  return {capitalized(std::string(resource_name(resource))), std::string(resource_meaning(resource))};
}

Lines lines_for(const View& view, SourceLine line) {
  if (line.file >= view.recording.sources.size()) return {};
  const SourceFile& source = view.recording.sources[line.file];
  return {std::string(trimmed(source.line(line.line))),
          fmt::format("line {} of {}", line.line, source.path.substr(source.path.find_last_of('/') + 1))};
}

Lines lines_for(const View&, RowsTarget) {
  return {"Show more bars", "The ratios stay against the chosen one"};
}

Lines lines_for(const View&, LargerRunTarget) {
  return {"Run it large (N)", "Reset brings the small run back"};
}

}  // namespace

std::string_view verb(Op op) { return op == Op::read ? "reads" : op == Op::write ? "writes" : "updates"; }

std::string lane_words(ThreadId thread) {
  return fmt::format("lane {} of warp {}", thread.thread % warp_size, thread.thread / warp_size);
}

std::vector<std::pair<char, std::string>> global_index_sums(const Launch& launch, ThreadId thread) {
  const Index3 block = launch.grid.at(thread.block);
  const Index3 own = launch.block.at(thread.thread);
  const auto sum = [](std::uint64_t block_index, std::uint32_t extent, std::uint32_t index) {
    return fmt::format("{} × {} + {} = {}", block_index, extent, index, block_index * extent + index);
  };
  std::vector<std::pair<char, std::string>> sums{{'x', sum(block.x, launch.block.x, own.x)}};
  if (launch.grid.y > 1 || launch.block.y > 1) sums.emplace_back('y', sum(block.y, launch.block.y, own.y));
  if (launch.grid.z > 1 || launch.block.z > 1) sums.emplace_back('z', sum(block.z, launch.block.z, own.z));
  return sums;
}

std::vector<std::string> describe(const View& view, const Target& target) {
  return std::visit([&](const auto& what) { return lines_for(view, what); }, target);
}

std::string prediction_text(const View& view) {
  if (!view.state.prediction || view.launch == nullptr) return "";
  if (!view.cell) return "Click the cell to ask about.";
  const auto [guess, revealed] = *view.state.prediction;
  const std::string name = view.recording.buffers[view.cell->buffer].element_name(view.cell->index);
  if (!revealed) return fmt::format("Who touches {}?", name);
  const auto all = view.shown_touches(*view.cell, Moment::whole);
  if (all.empty())
    return fmt::format("No {} touches {}.",
                       view.launch->trace().has_all_accesses ? "thread" : "traced thread", name);
  const auto right = std::ranges::find_if(
      all, [&, wanted = guess](LaneAccess touch) { return view.launch->thread(touch) == wanted; });
  const LaneAccess answer = right != all.end() ? *right : all.back();
  const bool others = std::ranges::any_of(
      all, [&](LaneAccess touch) { return view.launch->thread(touch) != view.launch->thread(answer); });
  return fmt::format("{}{} is touched by {}{}.",
                     !guess               ? ""
                     : right != all.end() ? "Right: "
                                          : "Not quite: ",
                     name, by_whom(view, answer), others ? ", among others" : "");
}

}  // namespace stridelab::views
