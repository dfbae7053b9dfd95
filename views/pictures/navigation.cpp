#include "pictures/navigation.hpp"

#include <algorithm>

#include "pictures/debugging.hpp"
#include "pictures/grid_shape.hpp"
#include "replay/expectations.hpp"
#include "replay/images.hpp"

namespace stridelab::views {
namespace {

BufferLook& look_of(ViewState& state, const View& view, BufferId buffer) {
  return state.looks[view.recording.buffers[buffer].name];
}

/// Images of one size are zoomed and dragged together, so that an input stays beside its output.
void move_images_alike(ViewState& state, const View& view, BufferId moved) {
  const auto size_if_image = [&](BufferId id) -> std::optional<std::pair<std::int64_t, std::int64_t>> {
    if (!view.replay.images().format(view.launch_id(), id, view.extents(id))) return std::nullopt;
    const GridShape shape(view, id);
    return std::pair(shape.data_columns, shape.rows);
  };
  const auto size = size_if_image(moved);
  const BufferLook wanted = look_of(state, view, moved);
  for (const BufferId id : view.launch->buffers()) {
    if (!size || size_if_image(id) != size) continue;
    BufferLook& look = look_of(state, view, id);
    std::tie(look.zoom, look.column, look.row) = std::tie(wanted.zoom, wanted.column, wanted.row);
  }
}

void follow(ViewState& state, std::optional<ThreadId> thread) {
  if (state.hides_answers()) {
    state.prediction->guess = thread;
    return;
  }
  state.thread = thread;
  state.whole_block = false;
  state.rival.reset();
  state.access.reset();
}

void choose_cell(ViewState& state, const View& view, Cell cell) {
  state.cell = cell;
  if (state.hides_answers()) return;
  const auto touch = view.last_touch(cell);
  // The selected thread also decides whose shared or local memory is shown, so clicking an untouched cell of
  // such a buffer must keep it.
  if (!touch && is_per_block(view.recording.buffers[cell.buffer])) return;
  follow(state, touch ? std::optional(view.launch->thread(*touch)) : std::nullopt);
  if (touch) state.access = touch->access();
}

/// The access of a thread that a finding is about: one to the finding's element, if it names one, and
/// preferably on the finding's line.
std::optional<LaneAccess> touch_of(const LaunchReplay& launch, const Finding& finding, ThreadId thread) {
  std::optional<LaneAccess> found;
  for (const LaneAccess touch : launch.touches_of(thread)) {
    const TracedAccess& access = launch.access(touch);
    if (finding.buffer && access.buffer != finding.buffer) continue;
    if (finding.index && launch.index(touch) != finding.index) continue;
    if (access.line == finding.line) return touch;
    if (finding.index && (!found || std::ranges::count(finding.related_lines, access.line) > 0))
      found = touch;
  }
  return found;
}

double seconds_at(const Replay& replay, Moment moment) {
  constexpr double whole_launch = 8;
  const Call& call = replay.recording().calls[moment.call];
  if (call.launch) return std::min(0.7, whole_launch / (replay.launch(*call.launch).steps().size() + 1));
  return call.kind == CallKind::copy || call.kind == CallKind::library ? 1.2 : 0.35;
}

}  // namespace

void choose(ViewState& state, const View& view, const Target& target) {
  if (const auto* cell = std::get_if<Cell>(&target)) {
    choose_cell(state, view, *cell);
  } else if (const auto* thread = std::get_if<ThreadId>(&target)) {
    follow(state, *thread);
    if (!state.prediction) state.cell.reset();
  } else if (const auto* block = std::get_if<BlockTarget>(&target)) {
    const bool is_chosen = view.chosen_block() == block->block;
    follow(state, is_chosen ? std::nullopt : std::optional(ThreadId{block->block, 0}));
    state.whole_block = !is_chosen && !state.hides_answers();
    if (!state.prediction) state.cell.reset();
  } else if (const auto* buffer = std::get_if<BufferTarget>(&target)) {
    state.main_buffer = view.recording.buffers[buffer->buffer].name;
  } else if (const auto* slice = std::get_if<SliceTarget>(&target)) {
    look_of(state, view, slice->buffer).slice = slice->slice;
  } else if (const auto* access = std::get_if<AccessTarget>(&target)) {
    state.access = access->access;
    state.moment = Moment{view.launch->launch().call, view.launch->step_of(access->access) + 1};
  } else if (const auto* rows = std::get_if<RowsTarget>(&target)) {
    state.first_row = rows->first;
  } else if (const auto* moment = std::get_if<Moment>(&target)) {
    state.moment = *moment;
    state.cursor.reset();
    state.first_row.reset();
    state.access.reset();
  }
}

std::optional<ThreadId> thread_behind(const View& view, const Target& target) {
  if (const auto* thread = std::get_if<ThreadId>(&target)) return *thread;
  const auto* cell = std::get_if<Cell>(&target);
  const auto touch = cell != nullptr && !view.state.hides_answers() ? view.last_touch(*cell) : std::nullopt;
  if (!touch) return std::nullopt;
  return view.launch->thread(*touch);
}

SourceLine line_behind(const View& view, const Target& target) {
  if (const auto* cell = std::get_if<Cell>(&target)) {
    const auto touch = view.last_touch(*cell);
    return touch ? view.launch->access(*touch).line : SourceLine{};
  }
  if (const auto* buffer = std::get_if<BufferTarget>(&target))
    return view.recording.buffers[buffer->buffer].line;
  if (const auto* access = std::get_if<AccessTarget>(&target))
    return view.launch->trace().accesses[access->access].line;
  if (const auto* line = std::get_if<SourceLine>(&target)) return *line;
  const auto* moment = std::get_if<Moment>(&target);
  if (moment == nullptr) return {};
  return moment->steps == Moment::whole ? view.recording.calls[moment->call].line
                                        : view.replay.line_at(*moment);
}

void show_finding(ViewState& state, const Replay& replay, const Finding& finding) {
  const Recording& recording = replay.recording();
  state.prediction.reset();
  state.cell.reset();
  state.access.reset();
  state.thread = finding.thread;
  state.whole_block = false;
  state.rival = finding.other_thread;
  state.touching = Touching::both;
  const bool of_a_warp =
      finding.kind == FindingKind::uncoalesced || finding.kind == FindingKind::bank_conflict;
  state.picture = of_a_warp ? Picture::warp : Picture::map;
  if (finding.call) state.moment = Moment{*finding.call};
  if (finding.call && finding.buffer && finding.index && recording.library_call(*finding.call) != nullptr)
    state.cell = Cell{*finding.buffer, *finding.index};
  if (!finding.launch) return;

  const LaunchReplay& launch = replay.launch(*finding.launch);
  state.moment = Moment{launch.launch().call};
  if (finding.buffer) {
    state.main_buffer = recording.buffers[*finding.buffer].name;
    BufferLook& look = state.looks[state.main_buffer];
    look.zoom = 1;
    const Extents extents = View(replay, state, dark_theme()).extents(*finding.buffer);
    if (finding.index) state.cell = Cell{*finding.buffer, *finding.index};
    if (finding.index >= 0 && extents.rows * extents.columns > 0)
      look.slice = *finding.index / (extents.rows * extents.columns);
  }
  std::uint32_t steps = 0;
  for (const auto& thread : {finding.other_thread, finding.thread}) {
    if (const auto touch = thread ? touch_of(launch, finding, *thread) : std::nullopt) {
      steps = std::max(steps, launch.step_of(touch->access()) + 1);
      state.access = touch->access();
    }
  }
  if (steps > 0) state.moment = replay.nearest({launch.launch().call, steps});
}

void zoom(ViewState& state, const View& view, const GridPlacement& grid, double factor, Point pivot) {
  BufferLook& look = look_of(state, view, grid.buffer);
  const double cell = std::clamp(grid.cell * factor, grid.fitted_cell, GridPlacement::largest_cell);
  const double shift = 1 / grid.cell - 1 / cell;
  look.zoom = cell / grid.fitted_cell;
  look.column = grid.column + (pivot.x - grid.area.x) * shift;
  look.row = grid.row + (pivot.y - grid.area.y) * shift;
  move_images_alike(state, view, grid.buffer);
  if (factor > 1) state.main_buffer = view.recording.buffers[grid.buffer].name;
}

const GridPlacement* main_grid(const View& view, std::span<const GridPlacement> grids) {
  const auto found = std::ranges::find(grids, view.main_buffer(),
                                       [](const auto& grid) { return std::optional(grid.buffer); });
  return found == grids.end() ? nullptr : &*found;
}

void zoom_main(ViewState& state, const View& view, std::span<const GridPlacement> grids, double factor) {
  if (view.state.shows_speed()) return zoom_time(state, factor);
  const GridPlacement* grid = main_grid(view, grids);
  if (grid == nullptr) return;
  Point pivot = grid->area.center();
  if (const auto& cell = view.cell; cell && cell->buffer == grid->buffer) {
    const std::int64_t index =
        std::clamp<std::int64_t>(cell->index, 0, view.recording.buffers[cell->buffer].elements());
    const GridPlace place = GridShape(view, cell->buffer, grid->columns).place_of(index);
    const std::int64_t row = place.row % grid->rows;
    pivot = {static_cast<float>(grid->area.x + (place.column + 0.5 - grid->column) * grid->cell),
             static_cast<float>(grid->area.y + (row + 0.5 - grid->row) * grid->cell)};
  }
  zoom(state, view, *grid, factor, pivot);
}

void zoom_time(ViewState& state, double factor) {
  constexpr double most_zoom = 4096;
  state.time_zoom = std::clamp(state.time_zoom * factor, 1.0, most_zoom);
}

void pan(ViewState& state, const View& view, const GridPlacement& grid, Point by) {
  BufferLook& look = look_of(state, view, grid.buffer);
  look.column = grid.column - by.x / grid.cell;
  look.row = grid.row - by.y / grid.cell;
  move_images_alike(state, view, grid.buffer);
}

void move_cell(ViewState& state, const View& view, const GridPlacement& grid, int columns, int rows) {
  const auto elements = static_cast<std::int64_t>(view.recording.buffers[grid.buffer].elements());
  if (elements == 0) return;
  const bool chosen = view.cell && view.cell->buffer == grid.buffer;
  const GridShape shape(view, grid.buffer, grid.columns);
  const GridPlace from = shape.place_of(chosen ? std::max<std::int64_t>(view.cell->index, 0) : 0);
  const std::int64_t index =
      chosen ? std::clamp<std::int64_t>(shape.index_at({from.column + columns, from.row + rows}), 0,
                                        elements - 1)
             : 0;
  choose_cell(state, view, {grid.buffer, index});
  BufferLook& look = look_of(state, view, grid.buffer);
  const auto [column, row] = shape.place_of(index);
  const auto keep = [&](double start, double place, float extent) {
    return std::min(place, std::max(start, place + 1 - extent / grid.cell));
  };
  look.slice = row / grid.rows;
  look.column = keep(grid.column, column, grid.area.width);
  look.row = keep(grid.row, row % grid.rows, grid.area.height);
  move_images_alike(state, view, grid.buffer);
}

void move_thread(ViewState& state, const View& view, std::int64_t by) {
  if (view.launch == nullptr || view.launch->launch().threads() == 0) return;
  const Launch& launch = view.launch->launch();
  const std::uint64_t size = launch.block.count();
  const auto& from = state.hides_answers() ? state.prediction->guess : state.thread;
  const std::int64_t wanted = from ? static_cast<std::int64_t>(from->block * size + from->thread) + by : 0;
  const std::uint64_t global =
      std::min<std::uint64_t>(std::max<std::int64_t>(wanted, 0), launch.threads() - 1);
  choose(state, view, ThreadId{global / size, static_cast<std::uint32_t>(global % size)});
}

void start_prediction(ViewState& state, const View& view) {
  const auto buffer = view.main_buffer();
  if (!buffer) return;
  if (!view.cell || state.prediction) {
    // An odd step lands on an element that is neither the first nor at a round index, so the student has to
    // work the answer out.
    const std::uint64_t elements = std::max<std::uint64_t>(view.recording.buffers[*buffer].elements(), 1);
    const std::uint64_t last = view.cell ? view.cell->index : 0;
    state.cell = Cell{*buffer, static_cast<std::int64_t>((last + 37) % elements)};
  }
  state.moment = Moment{view.launch->launch().call};
  state.thread.reset();
  state.whole_block = false;
  state.rival.reset();
  state.prediction = Prediction{};
}

void reveal(ViewState& state, const View& view) {
  if (!state.prediction) return;
  state.prediction->revealed = true;
  if (view.cell) choose_cell(state, view, *view.cell);
}

void choose_first_coloring(ViewState& state, const Replay& replay) {
  const auto launch = replay.launch_at(state.moment.value_or(replay.resting_moment()).call);
  if (launch && (replay.images().are_the_subject_of(*launch) || !replay.unmet_expectations().empty()))
    state.color_by = ColorBy::value;
}

std::optional<BufferId> counterpart(const View& from, BufferId buffer, const View& in) {
  if (from.launch == nullptr || in.launch == nullptr) return std::nullopt;
  const auto& theirs = in.launch->buffers();
  for (const BufferId id : theirs) {
    if (in.recording.buffers[id].name == from.recording.buffers[buffer].name) return id;
  }
  const std::size_t place =
      std::ranges::find(from.launch->buffers(), buffer) - from.launch->buffers().begin();
  return place < theirs.size() ? std::optional(theirs[place]) : std::nullopt;
}

ViewState translated(const View& from, const Replay& to) {
  ViewState state = from.state;
  const std::int64_t call =
      std::int64_t{from.moment.call} - from.replay.opening_moment().call + to.opening_moment().call;
  if (state.moment)
    state.moment = Moment{static_cast<CallId>(std::max<std::int64_t>(call, 0)), from.moment.steps};
  // Another kernel is shown at its launch with the same number.
  if (const auto end = end_of_launch(to, state.other_kernel, count_launches(from).place)) {
    const bool is_in_launch = from.launch != nullptr && from.launch->launch().call == from.moment.call;
    state.moment = Moment{end->call, is_in_launch ? from.moment.steps : Moment::whole};
  }
  state.cursor.reset();
  state.cell.reset();
  state.access.reset();
  state.lit_line = 0;
  if (from.cell) {
    if (const auto buffer = counterpart(from, from.cell->buffer, View(to, state, from.theme)))
      state.cell = Cell{*buffer, from.cell->index};
  }
  return state;
}

void Playback::play(ViewState& state, const Replay& replay) {
  if (replay.recording().calls.empty()) return;
  if (!state.moment) {
    state.moment = replay.nearest({replay.opening_moment().call, 0});
  } else if (replay.nearest(*state.moment) == replay.last_moment()) {
    state.moment = replay.first_moment();
  } else {
    state.moment = replay.after(*state.moment);
  }
  playing_ = true;
  spent_ = 0;
  advance(state, replay, 0);
}

void Playback::pause(ViewState& state) {
  playing_ = false;
  state.progress = 1;
}

void Playback::advance(ViewState& state, const Replay& replay, double seconds) {
  if (!playing_) return;
  if (replay.recording().calls.empty()) return pause(state);
  Moment moment = replay.nearest(state.moment.value_or(replay.resting_moment()));
  const auto copying = [&] { return replay.recording().calls[moment.call].kind == CallKind::copy; };
  for (spent_ += seconds; playing_;) {
    const bool at_stop = moment == replay.resting_moment() || moment == replay.last_moment();
    const bool arrived = spent_ >= seconds_at(replay, moment);
    if (at_stop && (arrived || !copying())) playing_ = false;
    if (at_stop || !arrived) break;
    spent_ -= seconds_at(replay, moment);
    moment = replay.after(moment);
  }
  state.moment = moment;
  state.access.reset();
  state.progress = playing_ && copying() ? std::min(1.0, 1.3 * spent_ / seconds_at(replay, moment)) : 1;
}

}  // namespace stridelab::views
