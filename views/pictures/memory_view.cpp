#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "pictures/views.hpp"
#include "recording/expected_results.hpp"
#include "support/words.hpp"

namespace stridelab::views {
namespace {

constexpr float card_height = 25;
constexpr float card_gap = 5;
constexpr float row_gap = 9;
constexpr float row_label_width = 62;
/// Only calls this close to the moment are searched, so that a run with a million calls is drawn as quickly
/// as a short one.
constexpr CallId search_radius = 2000;

struct CardRow {
  const char* name;
  std::vector<BufferId> buffers;
  std::size_t left_out = 0;
};

bool on_host(const Buffer& buffer) { return buffer.space == Space::host || buffer.space == Space::pinned; }

std::size_t cards_across(float width) {
  return static_cast<std::size_t>(std::max(1.0F, (width - row_label_width) / 145));
}

bool involves(const Call& call, BufferId buffer) {
  return (call.source && call.source->buffer == buffer) || (call.target && call.target->buffer == buffer);
}

bool is_freed(const View& view, const Buffer& buffer) {
  return buffer.freed_by && buffer.freed_by <= view.moment.call;
}

bool is_absent(const View& view, const Buffer& buffer) {
  return is_freed(view, buffer) || (buffer.allocated_by > view.moment.call && buffer.space != Space::host);
}

/// For each buffer, how far the moment is from the nearest call that names it. Ties go to the later call.
std::vector<CallId> distances_from_moment(const View& view) {
  const auto& calls = view.recording.calls;
  const CallId now = view.moment.call;
  std::vector<CallId> distances(view.recording.buffers.size(), ~CallId{0});
  for (CallId id = now - std::min(now, search_radius);
       id < std::min<std::size_t>(calls.size(), now + search_radius); ++id) {
    const CallId distance = id > now ? 2 * (id - now) - 1 : 2 * (now - id);
    for (const auto& place : {calls[id].source, calls[id].target}) {
      if (place) distances[place->buffer] = std::min(distances[place->buffer], distance);
    }
  }
  return distances;
}

/// A function or a loop may allocate many arrays under one name. This keeps those that are allocated at the
/// moment or, if there are none, the one that is used nearest to the moment. The lab cannot tell when
/// ordinary host memory is freed, so it never counts as allocated here.
void keep_one_of_each_name(const View& view, const std::vector<CallId>& distances,
                           std::vector<BufferId>& row) {
  const auto& buffers = view.recording.buffers;
  const auto is_live = [&](BufferId id) {
    return buffers[id].space != Space::host && !is_absent(view, buffers[id]);
  };
  const auto rank = [&](BufferId id) { return std::pair(!is_live(id), distances[id]); };
  std::unordered_map<std::string_view, BufferId> nearest;
  for (const BufferId id : row) {
    BufferId& best = nearest.try_emplace(buffers[id].name, id).first->second;
    if (rank(id) < rank(best)) best = id;
  }
  std::erase_if(row, [&](BufferId id) { return !is_live(id) && nearest.at(buffers[id].name) != id; });
}

/// Sorts the buffers into rows for host, managed and device memory. If a row has too many, it keeps those
/// that are in use at the moment.
std::vector<CardRow> rows_of(const View& view, float width) {
  std::vector<CardRow> rows{{"Host"}, {"Managed"}, {"Device"}};
  for (BufferId id = 0; id < view.recording.buffers.size(); ++id) {
    const Buffer& buffer = view.recording.buffers[id];
    if (buffer.in_library || is_per_block(buffer)) continue;
    rows[on_host(buffer) ? 0 : buffer.space == Space::managed ? 1 : 2].buffers.push_back(id);
  }
  std::erase_if(rows, [](const CardRow& row) { return row.buffers.empty(); });
  const std::size_t room = 2 * cards_across(width);
  const std::vector<CallId> distances = distances_from_moment(view);
  for (CardRow& row : rows) {
    keep_one_of_each_name(view, distances, row.buffers);
    if (row.buffers.size() <= room) continue;
    const auto rank = [&](BufferId id) {
      const bool used = distances[id] == 0 ||
                        (view.launch != nullptr && std::ranges::count(view.launch->buffers(), id) > 0);
      return std::tuple(!used, is_absent(view, view.recording.buffers[id]), id);
    };
    std::ranges::nth_element(row.buffers, row.buffers.begin() + (room - 1), {}, rank);
    row.left_out = row.buffers.size() - (room - 1);
    row.buffers.resize(room - 1);
    std::ranges::sort(row.buffers);
  }
  return rows;
}

float row_height(const CardRow& row, float width) {
  return row.buffers.size() + row.left_out > cards_across(width) ? 2 * card_height + card_gap : card_height;
}

bool writes(const Recording& recording, CallId id, BufferId buffer) {
  const Call& call = recording.calls[id];
  if (const LibraryCall* work = call.kind == CallKind::library ? recording.library_call(id) : nullptr)
    return work->writes(buffer);
  if (!call.launch) return false;
  return std::ranges::any_of(recording.launches[*call.launch].uses, [buffer](const BufferUse& use) {
    return use.buffer == buffer && use.writes + use.atomics > 0;
  });
}

struct Badge {
  std::string words;
  std::string brief;
  Color color;
};

/// Whether the run has data that nothing reads, in this buffer if one is given.
bool leaves_a_result_unread(const Recording& recording, std::optional<BufferId> buffer) {
  return std::ranges::any_of(recording.findings, [&](const Finding& finding) {
    return finding.kind == FindingKind::unused_data && (!buffer || finding.buffer == buffer);
  });
}

bool gives_expected_values(const Recording& recording, CallId call) {
  const auto result = std::ranges::find(recording.results, call, &HandedResult::call);
  return result != recording.results.end() && is_expected(result->name);
}

/// A warning for a host buffer that is out of date: a kernel has changed the device buffer that it mirrors,
/// and the result has not been copied back yet.
std::optional<Badge> staleness(const View& view, BufferId host) {
  const auto& calls = view.recording.calls;
  const CallId now = view.moment.call;
  const CallId first = now - std::min(now, search_radius);
  const CallId end = std::min<std::size_t>(calls.size(), now + search_radius);
  const auto is_copy = [](const Call& call) {
    return call.kind == CallKind::copy && call.succeeded() && call.source && call.target;
  };
  const auto changed_since_copy = [&](BufferId device) {
    for (CallId id = now + 1; id-- > first;) {
      if (is_copy(calls[id]) && involves(calls[id], host) && involves(calls[id], device))
        return id == now && view.state.progress < 1 && calls[id].target->buffer == host;
      if (writes(view.recording, id, device) && (id < now || view.steps > 0 || !calls[id].launch))
        return true;
    }
    return false;
  };
  const auto copied_back = [&](BufferId device) {
    return std::any_of(calls.begin() + first, calls.begin() + end,
                       [&](const Call& call) { return is_copy(call) && call.source->buffer == device; });
  };
  std::optional<BufferId> device_copy;
  bool handed_over = false;
  bool received = false;
  for (CallId id = first; id < end; ++id) {
    const Call& call = calls[id];
    handed_over = handed_over || (call.kind == CallKind::result && involves(call, host) &&
                                  !gives_expected_values(view.recording, id));
    if (!is_copy(call) || !involves(call, host)) continue;
    const bool inward = call.target->buffer == host;
    received = received || inward;
    if (id <= now) device_copy = inward ? call.source->buffer : call.target->buffer;
    if (id > now && inward && changed_since_copy(call.source->buffer)) {
      return Badge{fmt::format("stale until line {}", call.line.line), "stale", view.theme.warning};
    }
  }
  // A correct program may use a device buffer as scratch space, or finish its result on the host.
  if (view.replay.went_right() && !leaves_a_result_unread(view.recording, device_copy)) return std::nullopt;
  const bool forgotten =
      device_copy && (received || !copied_back(*device_copy)) && changed_since_copy(*device_copy);
  const bool never_filled = handed_over && !received && view.launch != nullptr && view.steps > 0 &&
                            view.recording.buffers[host].space == Space::host;
  if (!forgotten && !never_filled) return std::nullopt;
  const bool arriving = is_copy(calls[now]) && calls[now].target->buffer == host;
  return Badge{arriving ? "stale" : "stale: not copied back", "stale", view.theme.warning};
}

std::string size_words(std::uint64_t bytes) {
  if (bytes < 10'000) return fmt::format("{} B", bytes);
  if (bytes < (1U << 20)) return fmt::format("{:.0f} KiB", bytes / 1024.0);
  const double mebibytes = bytes / 1048576.0;
  return mebibytes < 9999.5 ? fmt::format("{:.4g} MiB", mebibytes)
                            : fmt::format("{:.4g} GiB", mebibytes / 1024);
}

void draw_card(Drawing& drawing, const View& view, BufferId id, const Rect& card) {
  const Theme& theme = view.theme;
  const Buffer& buffer = view.recording.buffers[id];
  const CallId now = view.moment.call;
  const bool freed = is_freed(view, buffer);
  const bool absent = is_absent(view, buffer);
  const bool in_use = !view.recording.calls.empty() && involves(view.recording.calls[now], id);
  drawing.add(absent ? Box{card, {}, 4, theme.border, 1, true}
                     : Box{card, theme.raised, 4, in_use ? theme.accent : Color{}});
  drawing.hits.push_back({card, BufferTarget{id}});

  // A copy that is still on its way has not changed its target.
  const Moment moment = view.state.progress < 1 && in_use && now > 0 ? Moment{now - 1} : view.moment;
  const auto value = [&](std::uint64_t index) {
    return view.replay.value({id, static_cast<std::int64_t>(index)}, moment);
  };
  Badge badge{size_words(buffer.bytes), "", theme.muted};
  if (absent) {
    badge = {freed ? "freed" : "not allocated yet", freed ? "freed" : "not yet", theme.muted};
  } else if (const auto stale =
                 on_host(buffer) && !view.recording.calls.empty() ? staleness(view, id) : std::nullopt) {
    badge = *stale;
  } else if (const int unset = (value(0).state == ElementValue::State::unset) +
                               (value(buffer.elements() - 1).state == ElementValue::State::unset);
             unset > 0) {
    badge = {unset == 2 ? "unset" : "partly unset", unset == 2 ? "unset" : "part unset", theme.warning};
  }
  Rect rest = card.inset(8, 0);
  const float y = card.center().y;
  // The name matters more than the first few values, so it may take their room.
  const float name_room = std::max(rest.width / 2, rest.width - 12 - text_width(badge.brief, 11.5F));
  const std::string name = fitted(buffer.name, name_room, 12.5F, Font::mono);
  rest.cut_left(12 + drawing.text({{rest.x, y}, name, absent ? theme.muted : theme.text, 12.5F, Font::mono}));
  const bool has_values = !absent && value(0).state != ElementValue::State::unknown;
  const bool roomy = text_width(badge.words, 11.5F) + (has_values ? 70 : 0) < rest.width;
  const std::string& status = roomy ? badge.words : badge.brief;
  rest.cut_right(6 +
                 drawing.text({{rest.right(), y}, status, badge.color, 11.5F, Font::regular, Align::right}));
  if (absent || view.state.hides_answers() || rest.width < 10) return;
  std::string values;
  for (std::uint64_t index = 0; index < buffer.elements(); ++index) {
    const std::string next = value(index).text(buffer.type);
    if (next.empty()) break;
    if (text_width(values + next, 12, Font::mono) + 15 > rest.width) {
      values += "…";
      break;
    }
    values += next + " ";
  }
  drawing.text({{rest.x, y}, values, badge.brief.empty() ? theme.text : theme.muted, 12, Font::mono});
}

void draw_copy(Drawing& drawing, const View& view, const std::map<BufferId, Rect>& cards) {
  if (view.recording.calls.empty()) return;
  const Call& call = view.recording.calls[view.moment.call];
  if (call.kind != CallKind::copy || !call.source || !call.target) return;
  const auto from = cards.find(call.source->buffer);
  const auto to = cards.find(call.target->buffer);
  if (from == cards.end() || to == cards.end() || from == to) return;
  const Color color = call.succeeded() ? view.theme.accent : view.theme.bad;
  const Point a = from->second.center();
  const Point b = to->second.center();
  const float edge = a.y == b.y ? 0 : a.y < b.y ? 7 : -7;
  drawing.arrow({{a.x, a.y + edge}, {b.x, b.y - edge}, color, 2});
  if (const float share = view.state.progress; share < 1) {
    drawing.pill({a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share}, size_words(call.bytes), color);
  }
}

}  // namespace

float memory_height(const View& view, float width) {
  float height = -row_gap;
  for (const CardRow& row : rows_of(view, width)) height += row_height(row, width) + row_gap;
  return std::max(height, card_height);
}

void draw_memory(Drawing& drawing, const View& view, Rect area) {
  const std::vector<CardRow> rows = rows_of(view, area.width);
  if (rows.empty())
    drawing.text({{area.x, area.y + card_height / 2}, "Nothing is allocated yet.", view.theme.muted, 13});
  std::size_t across = 1;
  for (const CardRow& row : rows)
    across = std::max(across, std::min(row.buffers.size() + row.left_out, cards_across(area.width)));
  std::map<BufferId, Rect> cards;
  for (const CardRow& row : rows) {
    Rect band = area.cut_top(row_height(row, area.width));
    area.cut_top(row_gap);
    drawing.text({{band.x, band.y + card_height / 2}, row.name, view.theme.muted, 12.5F});
    band.cut_left(row_label_width);
    const float pitch = (band.width + card_gap) / across;
    const auto slot = [&](std::size_t place) {
      return Rect{band.x + place % across * pitch, band.y + (place < across ? 0 : card_height + card_gap),
                  pitch - card_gap, card_height};
    };
    for (std::size_t place = 0; place < row.buffers.size(); ++place) {
      cards[row.buffers[place]] = slot(place);
      draw_card(drawing, view, row.buffers[place], slot(place));
    }
    if (row.left_out > 0) {
      drawing.text_inside(slot(row.buffers.size()), fmt::format("and {} more", grouped(row.left_out)),
                          view.theme.muted, 12, Font::regular);
    }
  }
  draw_copy(drawing, view, cards);
}

}  // namespace stridelab::views
