#include "analysis/touched_bytes.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace stridelab::analysis {

void TouchedBytes::open(Track& track, BufferId buffer, Op op) const {
  // This allows four coalesced passes over a large buffer, and any pattern over a small one.
  constexpr std::uint64_t free_insertions = 1 << 17;
  constexpr std::uint64_t elements_for_an_insertion = warp_size / 4;
  track.buffer = buffer;
  track.element_bytes = scope_.buffer(buffer).type.size;
  track.most_insertions = free_insertions + scope_.buffer(buffer).elements() / elements_for_an_insertion;
  track.given_up = !wanted_(buffer, op);
}

// Returns false for a pattern that seems to depend on data. One that is computed from threadIdx has few
// different distances between its runs.
bool TouchedBytes::lay_out_runs(Walk& walk, const LanePattern& pattern, std::int64_t element_bytes) {
  walk.runs.clear();
  if (pattern.dense) {
    walk.runs.push_back({pattern.low, pattern.high});
    return true;
  }
  std::array<std::int64_t, 3> distances{};
  std::size_t known = 0;
  LaneMask ends = pattern.run_ends;
  for (LaneMask starts = pattern.run_starts; starts != 0; starts &= starts - 1, ends &= ends - 1) {
    const Run run{pattern.deltas[first_lane(starts)], pattern.deltas[first_lane(ends)] + pattern.width};
    if (!walk.runs.empty()) {
      const std::int64_t distance = run.begin - walk.runs.back().end;
      // No whole element fits between these runs, as when each lane takes one field of a struct.
      if (distance >= 0 && distance < element_bytes) {
        walk.runs.back().end = run.end;
        continue;
      }
      if (std::ranges::count(std::span(distances).first(known), distance) == 0) {
        if (known == distances.size()) return false;
        distances[known++] = distance;
      }
    }
    walk.runs.push_back(run);
  }
  return true;
}

void TouchedBytes::start_walk(Track& track, const ResolvedAccess& resolved) {
  if (!track.buffer) open(track, resolved.access.buffer, resolved.access.op);
  end_walk(track);
  Walk& walk = track.walk;
  const LanePattern& pattern = *resolved.place.pattern;
  // The targets of atomics, such as a histogram's bins, nearly always depend on data.
  track.given_up |= resolved.access.op == Op::atomic;
  if (std::exchange(walk.laid_out_for, pattern.fingerprint) != pattern.fingerprint)
    track.given_up |= !lay_out_runs(walk, pattern, track.element_bytes);
  if (track.given_up) return;
  walk.fingerprint = pattern.fingerprint;
  walk.first = walk.last = resolved.place.start;
  walk.longest_step = INT32_MAX;
  for (const Run run : walk.runs)
    walk.longest_step = std::min(walk.longest_step, run.end - run.begin + track.element_bytes - 1);
}

void TouchedBytes::end_walk(Track& track) {
  Walk& walk = track.walk;
  if (std::exchange(walk.fingerprint, 0) == 0) return;
  for (const Run run : walk.runs) {
    track.bytes.insert({static_cast<std::uint64_t>(walk.first + run.begin),
                        static_cast<std::uint64_t>(walk.last + run.end)});
  }
  track.insertions += walk.runs.size();
  track.given_up |= track.insertions > track.most_insertions;
}

void TouchedBytes::block_ended() {
  for (Track& track : tracks_) end_walk(track);
}

void TouchedBytes::take_from(TouchedBytes& fork) {
  const std::vector<BufferId>& used = scope_.used_buffers();
  for (std::size_t i = 0; i < fork.tracks_.size(); ++i) {
    Track& more = fork.tracks_[i];
    if (!more.buffer) continue;
    const std::size_t use = std::ranges::find(used, *more.buffer) - used.begin();
    Track& track = grown_to(tracks_, 2 * use + i % 2);
    if (!track.buffer) open(track, *more.buffer, i % 2 == 0 ? Op::read : Op::write);
    track.insertions += std::exchange(more.insertions, 0);
    track.given_up |= more.given_up || track.insertions > track.most_insertions;
    more.given_up = track.given_up;
    if (track.given_up) continue;
    for (const ByteRange range : more.bytes.ranges()) track.bytes.insert(range);
    more.bytes.erase({0, UINT64_MAX});
  }
}

const ByteSet* TouchedBytes::find(BufferId buffer, Op op) const {
  for (std::size_t i = op == Op::read ? 0 : 1; i < tracks_.size(); i += 2) {
    if (tracks_[i].buffer == buffer) return tracks_[i].given_up ? nullptr : &tracks_[i].bytes;
  }
  return nullptr;
}

}  // namespace stridelab::analysis
