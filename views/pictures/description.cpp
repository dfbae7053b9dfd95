#include "pictures/description.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "pictures/flow_regions.hpp"
#include "pictures/picture_parts.hpp"
#include "pictures/speed_parts.hpp"
#include "support/replaced.hpp"
#include "support/text.hpp"
#include "support/words.hpp"

namespace stridelab::views {
namespace {

/// In this much room, a view uses its fullest wordings and cuts none of them short.
constexpr Rect ample_room{0, 0, 2400, 700};
constexpr std::size_t most_described = 24;

std::string as_sentence(const std::string& words) {
  return words.empty() || words.ends_with('.') || words.ends_with('?') ? words : words + ".";
}

/// Puts a tooltip's lines into one sentence.
std::string tooltip_sentence(const View& view, const Target& target) {
  const std::string lines = fmt::to_string(fmt::join(describe(view, target), "; "));
  return as_sentence(replaced(lines, "   ", " = "));
}

/// Adds the sentences that the picture itself has, and leaves out its numbers and short labels.
void add_captions(Description& words, const Drawing& drawing) {
  for (const Shape& shape : drawing.shapes) {
    const auto* label = std::get_if<Label>(&shape);
    if (label != nullptr && !label->is_fitted && std::ranges::count(label->text, ' ') >= 3)
      words.push_back(as_sentence(label->text));
  }
}

void add_rest(Description& words, std::size_t drawn) {
  if (drawn > most_described)
    words.push_back(fmt::format("{} more are drawn.", grouped(drawn - most_described)));
}

/// Adds the tooltips of a drawing's first targets of one kind.
template <class Kind>
void add_targets(Description& words, const View& view, const Drawing& drawing) {
  std::size_t found = 0;
  for (const Hit& hit : drawing.hits) {
    if (!std::holds_alternative<Kind>(hit.target) || ++found > most_described) continue;
    // A target can have several shapes, but only one tooltip.
    std::string sentence = tooltip_sentence(view, hit.target);
    if (std::ranges::count(words, sentence) == 0) words.push_back(std::move(sentence));
  }
  add_rest(words, found);
}

void add_flow(Description& words, const View& view) {
  const std::vector<std::string> sentences = flow_sentences(view);
  std::ranges::copy(sentences | std::views::take(most_described), std::back_inserter(words));
  add_rest(words, sentences.size());
}

/// Lists the first elements of a buffer that a thread has touched so far, or is empty if there are none.
std::string trail_words(const View& view, ThreadId thread, BufferId buffer) {
  constexpr std::size_t most_listed = 6;
  constexpr std::size_t most_searched = 4096;
  const std::size_t done = view.accesses_done(thread);
  std::vector<std::string> touches;
  bool goes_on = false;
  for (const LaneAccess touch : view.launch->touches_of(thread, std::min(done, most_searched))) {
    const TracedAccess& access = view.launch->access(touch);
    if (access.buffer != buffer) continue;
    goes_on = touches.size() == most_listed;
    if (goes_on) break;
    touches.push_back(fmt::format("{} {}", verb(access.op),
                                  view.recording.buffers[buffer].element_name(view.launch->index(touch))));
  }
  if (touches.empty()) return "";
  return fmt::format("{} {}{}.", capitalized(stridelab::describe(thread, view.launch->launch())),
                     fmt::join(touches, ", "), goes_on || done > most_searched ? ", and so on" : "");
}

void add_map(Description& words, const View& view, BufferId main) {
  if (view.state.hides_answers()) return words.push_back("The map is hidden. " + prediction_text(view));
  std::vector<BufferId> buffers = view.launch->buffers();
  std::ranges::stable_partition(buffers, [&](BufferId id) { return id == main; });
  // Each buffer needs an index of its own, which takes long for a large run.
  constexpr std::size_t most_buffers = 6;
  for (const BufferId id : buffers | std::views::take(most_buffers)) {
    const Buffer& buffer = view.recording.buffers[id];
    words.push_back(fmt::format("{} has {}{}: {}", buffer.name, counted(buffer.elements(), "element"),
                                is_per_block(buffer) ? " in the copy that is shown" : "",
                                legend_words(view, Coloring(view, id))));
  }
  if (buffers.size() > most_buffers)
    words.push_back(
        fmt::format("The launch also uses {}.", counted(buffers.size() - most_buffers, "other array")));
  if (const auto idle = view.launch->idle_threads(); idle > 0U)
    words.push_back(counted(*idle, "thread") + " touched no memory.");
  // Two neighbours and the next block show the pattern that the colours show.
  const ThreadId first = view.owner();
  const Launch& launch = view.launch->launch();
  for (const ThreadId thread :
       {first, ThreadId{first.block, first.thread + 1}, ThreadId{first.block + 1, first.thread}}) {
    if (thread.block >= launch.grid.count() || thread.thread >= launch.block.count()) continue;
    if (std::string trail = trail_words(view, thread, main); !trail.empty())
      words.push_back(std::move(trail));
  }
}

void add_times(Description& words, const View& view, const SpeedFocus& focus) {
  const std::vector<WorkGroup>& groups = view.replay.speed().groups();
  for (const WorkGroup& group : groups | std::views::take(most_described)) {
    words.push_back(fmt::format("{}: {}{}.", group.name, time_words(group.ms),
                                group.count > 1 ? ", each of " + counted(group.count, "time") : ""));
  }
  if (groups.size() > most_described)
    words.push_back(fmt::format("There are {} more.", groups.size() - most_described));
  if (focus.estimate == nullptr) return;
  std::vector<std::string> resources;
  for (const Resource resource : resources_by_time(*focus.estimate))
    resources.push_back(
        fmt::format("{} {}", resource_name(resource), time_words(alone_ms(*focus.estimate, resource))));
  words.push_back(fmt::format("{} is {}. Each resource alone would need this long: {}.", focus.own.name,
                              limit_words(*focus.estimate), fmt::join(resources, ", ")));
  if (focus.own.launch == nullptr) return;
  if (focus.alternative.launch != nullptr && !view.recording.has(Severity::error))
    words.push_back(comparison_words(focus.own, focus.alternative));
  words.push_back(advice_words(*focus.own.launch));
}

Description describe_speed(const View& view) {
  if (view.replay.speed().groups().empty()) {
    const auto [heading, detail] = why_no_estimates(view.recording);
    return {as_sentence(heading), detail};
  }
  const SpeedFocus focus(view);
  const CardSummary& card = view.recording.card;
  Description words{fmt::format("These are estimates for {}.", card_words(card))};
  if (view.recording.has(Severity::error)) words.emplace_back(error_caveat);
  if (view.state.picture == Picture::speed) {
    add_times(words, view, focus);
  } else if (view.state.picture == Picture::roofline && focus.estimate != nullptr) {
    words.push_back(
        fmt::format("The roofline of {}: {}", focus.own.name, roofline_words(*focus.estimate, card)));
  } else if (view.state.picture == Picture::occupancy && focus.estimate != nullptr &&
             focus.own.launch != nullptr) {
    words.push_back(fmt::format("The occupancy of {}: {} {}", focus.own.name,
                                occupancy_words(*focus.own.launch, card),
                                wave_words(*focus.own.launch, card)));
  } else {
    words.push_back(focus.own.name + " has no such chart.");
  }
  std::erase(words, "");
  return words;
}

}  // namespace

Description describe_picture(const View& view) {
  if (view.state.shows_speed()) return describe_speed(view);
  const Picture picture = view.state.hides_answers() ? Picture::map : view.state.picture;
  Description words;
  if (view.launch != nullptr && view.library == nullptr) {
    const Launch& launch = view.launch->launch();
    const std::size_t steps = view.launch->steps().size();
    words.push_back(
        fmt::format("{}, with {}{}.", spelling(launch), counted(launch.threads(), "thread"),
                    view.launch_ended() ? "" : fmt::format(", after {} of its {} steps", view.steps, steps)));
    if (const auto main = view.main_buffer(); main && picture == Picture::map && steps > 0) {
      add_map(words, view, *main);
      return words;
    }
  }
  Drawing drawing;
  draw_picture(drawing, view, ample_room);
  add_captions(words, drawing);
  if (view.library != nullptr) return words;
  if (picture == Picture::flow && view.launch != nullptr) add_flow(words, view);
  if (picture == Picture::launches) add_targets<Moment>(words, view, drawing);
  if (picture == Picture::blocks) add_targets<BlockTarget>(words, view, drawing);
  return words;
}

Description describe_memory(const View& view) {
  Drawing drawing;
  draw_memory(drawing, view, ample_room);
  if (drawing.hits.empty()) return read_labels(drawing);
  Description words;
  for (const Hit& card : drawing.hits) {
    // A card has its name and its first values in the font for code, and between them its size or its state.
    const std::vector<std::string> tip = describe(view, card.target);
    std::string sentence = tip.at(0) + ": " + tip.at(1);
    bool has_name = false;
    for (const Shape& shape : drawing.shapes) {
      const auto* label = std::get_if<Label>(&shape);
      if (label == nullptr || !card.rect.contains(label->at)) continue;
      if (label->font == Font::regular && !label->text.ends_with('B')) sentence += "; " + label->text;
      if (label->font == Font::mono && std::exchange(has_name, true))
        sentence += "; its values begin " + std::string(trimmed(fitted(label->text, 400, 12, Font::mono)));
    }
    words.push_back(as_sentence(sentence));
  }
  return words;
}

Description describe_timeline(const View& view) {
  const std::size_t calls = view.recording.calls.size();
  if (calls == 0) return {"The program made no CUDA call."};
  Description words{fmt::format("The timeline is at call {} of {}: {}", grouped(view.moment.call + 1),
                                grouped(calls), tooltip_sentence(view, view.moment))};
  const CallId first = view.moment.call - std::min<CallId>(view.moment.call, most_described / 2);
  for (CallId call = first; call < std::min(calls, first + most_described); ++call)
    words.push_back(fmt::format("Call {}: {}", grouped(call + 1), tooltip_sentence(view, Moment{call})));
  return words;
}

Description read_labels(const Drawing& drawing) {
  Description words;
  for (const Shape& shape : drawing.shapes) {
    if (const auto* label = std::get_if<Label>(&shape)) words.push_back(label->text);
  }
  return words;
}

std::string describe_selection(const View& view) {
  if (view.library != nullptr) return "";
  if (view.cell) return tooltip_sentence(view, *view.cell);
  return view.state.thread && view.thread ? tooltip_sentence(view, view.owner()) : "";
}

}  // namespace stridelab::views
