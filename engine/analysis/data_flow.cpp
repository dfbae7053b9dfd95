#include "analysis/data_flow.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace stridelab::analysis {
namespace {

// A loop that repeats a launch repeats its mistakes too, so only the first launches are followed closely. A
// tree that takes one launch for each round needs the larger number.
constexpr std::uint32_t launches_with_bytes_followed = 32;
constexpr std::uint32_t launches_with_trees_followed = 4;
constexpr std::size_t most_generations = 32;
constexpr std::size_t most_kept_suspects = 64;

void insert_all(ByteSet& set, const ByteSet& more) {
  for (const ByteRange range : more.ranges()) set.insert(range);
}

void erase_all(ByteSet& set, const ByteSet& fewer) {
  for (const ByteRange range : fewer.ranges(set.bounds())) set.erase(range);
}

/// A new generation that consists of `bytes`, which must not be empty.
Generation generation_of(Generation::Origin origin, BufferId buffer, const ByteSet& bytes, CallId call) {
  const std::vector<ByteRange> ranges = bytes.ranges();
  Generation generation{.origin = origin, .buffer = buffer, .call = call, .unread = bytes};
  generation.extent = {ranges.front().begin, ranges.back().end};
  for (const ByteRange range : ranges) generation.bytes += range.size();
  return generation;
}

bool is_spent(const Generation& generation) { return generation.unread.empty(); }

}  // namespace

bool DataFlow::wants(BufferId buffer, Op op) const {
  const auto found = buffers_.find(buffer);
  if (found == buffers_.end()) return op != Op::read || is_host_visible(recording_.buffers[buffer].space);
  return !found->second.is_exempt && (op != Op::read || !found->second.generations.empty());
}

// A library's kernels are never followed closely.
std::uint32_t& DataFlow::launches_like(const Launch& launch) {
  return repeats_
      .try_emplace({launch.kernel, launch.grid.count(), launch.block.count()},
                   launch.in_library ? launches_with_bytes_followed : 0)
      .first->second;
}

FlowWatcher DataFlow::watch(const LaunchScope& scope, bool may_be_repeated) {
  const std::uint32_t earlier = launches_like(scope.launch());
  const auto is_wanted = [=, this](BufferId buffer, Op op) {
    return earlier < launches_with_bytes_followed && (may_be_repeated || wants(buffer, op));
  };
  return {scope, is_wanted, earlier < launches_with_trees_followed};
}

void DataFlow::exempt(BufferId buffer) { buffers_[buffer] = {.is_known = true, .is_exempt = true}; }

void DataFlow::add(BufferState& state, Generation generation) {
  if (state.generations.size() == most_generations) state.generations.erase(state.generations.begin());
  state.generations.push_back(std::move(generation));
}

// The lab does not see the host write to managed or pinned memory. Whatever the first launch left alone and
// is not poison must have come from the host.
void DataFlow::add_host_writes(BufferId buffer, const ByteSet& reached) {
  const Allocation* allocation = memory_.holding(recording_.buffers[buffer].address);
  if (allocation == nullptr) return;
  memory_.touch(*allocation);
  ByteSet untouched;
  untouched.insert({0, allocation->size});
  erase_all(untouched, reached);
  const std::array<std::byte, 4> unset = {poison, poison, poison, poison};
  Generation generation{.origin = Generation::Origin::host, .buffer = buffer};
  for (const ByteRange gap : untouched.ranges()) {
    const std::byte* start = allocation->data + gap.begin;
    const auto* end = static_cast<const std::byte*>(::memmem(start, gap.size(), unset.data(), unset.size()));
    if (end == start || (gap.size() < unset.size() && *start == poison)) continue;
    generation.extent.end = end == nullptr ? gap.end : end - allocation->data;
    generation.unread.insert({gap.begin, generation.extent.end});
  }
  if (is_spent(generation)) return;
  for (const ByteRange range : reached.ranges()) {
    generation.unread.insert(range);
    generation.extent.end = std::max(generation.extent.end, range.end);
  }
  generation.bytes = generation.extent.size();
  generation.call = recording_.launches.back().call;
  add(buffers_[buffer], std::move(generation));
}

// Looks only at the start of the bytes, which is enough to tell padding from data.
bool DataFlow::is_blank(BufferId buffer, const ByteSet& bytes) const {
  constexpr std::uint64_t sample = 4096;
  const Allocation* allocation = memory_.holding(recording_.buffers[buffer].address);
  if (allocation == nullptr) return false;
  const std::uint64_t first = bytes.bounds().begin;
  return std::ranges::all_of(bytes.ranges({first, first + sample}), [&](ByteRange range) {
    return std::all_of(allocation->data + range.begin, allocation->data + range.end,
                       [](std::byte byte) { return byte == std::byte{0}; });
  });
}

// A store counts as a use too, since many programs upload an array that their kernel only overwrites.
void DataFlow::use_up(Generation& generation, const Touch& touch, const ByteSet& reached,
                      LaunchId launch) const {
  if (!generation.unread.first_common(reached)) return;
  erase_all(generation.unread, reached);
  if (is_spent(generation)) return;
  const bool only_overwrites = touch.use.reads == 0;
  if (generation.origin == Generation::Origin::kernel && only_overwrites) {
    generation.unread = {};
    return;
  }
  generation.is_blank = is_blank(generation.buffer, generation.unread);
  if (generation.reader) {
    generation.reader->is_only_one = false;
    return;
  }
  generation.reader = {.launch = launch,
                       .line = touch.line,
                       .accesses = std::max(touch.use.reads, touch.use.writes),
                       .reads = touch.use.reads > 0,
                       .writes = touch.use.writes > 0};
  generation.reader->reached.assign(0, reached, generation.extent.begin, generation.extent.size());
}

void DataFlow::take_in(const Touch& touch, LaunchId launch, bool has_synchronized) {
  const BufferId buffer = touch.use.buffer;
  BufferState& state = buffers_[buffer];
  if (state.is_exempt) return;
  const bool is_first = !std::exchange(state.is_known, true);
  const bool host_reaches = is_host_visible(recording_.buffers[buffer].space);
  if (touch.read == nullptr || touch.written == nullptr) {
    state.generations.clear();
  } else if (!state.generations.empty() || (is_first && host_reaches)) {
    ByteSet reached = *touch.read;
    insert_all(reached, *touch.written);
    if (is_first && host_reaches) add_host_writes(buffer, reached);
    for (Generation& generation : state.generations) use_up(generation, touch, reached, launch);
    std::erase_if(state.generations, is_spent);
  }
  if (state.result && touch.use.reads + touch.use.atomics > 0) {
    state.result->is_used = state.has_been_used = true;
  }
  if (touch.use.writes + touch.use.atomics == 0) return;
  state.result = {.buffer = buffer, .launch = launch, .line = touch.store_line};

  // Where threads wait for one another, a value that was both stored and loaded may have been used up.
  if (touch.written == nullptr || (has_synchronized && touch.read == nullptr)) return;
  ByteSet made = *touch.written;
  if (has_synchronized) erase_all(made, *touch.read);
  if (made.empty()) return;
  Generation generation =
      generation_of(Generation::Origin::kernel, buffer, made, recording_.launches[launch].call);
  generation.store_line = touch.store_line;
  if (host_reaches) generation.fetched.insert(generation.extent);
  add(state, std::move(generation));
}

LaunchFlow flow_of(const LaunchScope& scope, const FlowWatcher& watcher) {
  const auto bytes = [&](BufferId buffer, Op op) {
    const ByteSet* found = watcher.touched().find(buffer, op);
    return found != nullptr ? std::optional(*found) : std::nullopt;
  };
  LaunchFlow flow{.has_synchronized = watcher.has_synchronized(), .leftovers = watcher.leftovers()};
  flow.uses.reserve(scope.launch().uses.size());
  for (const BufferUse& use : scope.launch().uses)
    flow.uses.push_back({bytes(use.buffer, Op::read), bytes(use.buffer, Op::write)});
  for (const Site& site : scope.sites()) {
    LaunchFlow::Use& use = flow.uses[site.use];
    if (!use.line.known()) use.line = site.line;
    if (!use.store_line.known() && site.op != Op::read) use.store_line = site.line;
  }
  return flow;
}

// The flow may hold more than a watcher would have gathered from this very launch, and that is ignored.
void DataFlow::launched(LaunchId id, const LaunchFlow& flow) {
  const Launch& launch = recording_.launches[id];
  const std::uint32_t earlier = launches_like(launch)++;
  const ByteSet nothing;
  for (std::size_t i = 0; i < launch.uses.size(); ++i) {
    const BufferUse& use = launch.uses[i];
    if (!outlives_launch(recording_.buffers[use.buffer].space)) continue;
    const auto known = [&](const std::optional<ByteSet>& bytes, Op op) {
      return bytes && earlier < launches_with_bytes_followed && wants(use.buffer, op) ? &*bytes : nullptr;
    };
    const LaunchFlow::Use& touched = flow.uses[i];
    take_in({use, use.reads == 0 ? &nothing : known(touched.read, Op::read),
             use.writes + use.atomics == 0 ? &nothing : known(touched.written, Op::write), touched.line,
             touched.store_line},
            id, flow.has_synchronized);
  }
  for (const BufferId argument : launch.arguments) {
    const bool is_managed = recording_.buffers[argument].space == Space::managed;
    if (is_managed && !std::exchange(buffers_[argument].is_known, true)) add_host_writes(argument, nothing);
  }
  if (flow.leftovers && earlier < launches_with_trees_followed &&
      unused_.leftovers.size() < most_kept_suspects)
    unused_.leftovers.emplace_back(id, *flow.leftovers);
}

void DataFlow::copied_from(BufferId buffer, const ByteSet& bytes, CallId call, bool to_host) {
  const auto found = buffers_.find(buffer);
  if (found == buffers_.end()) return;
  BufferState& state = found->second;
  for (Generation& generation : state.generations) {
    if (!to_host) {
      erase_all(generation.unread, bytes);
    } else if (bytes.contains_any(generation.extent)) {
      insert_all(generation.fetched, bytes);
      generation.fetch = call;
    }
  }
  std::erase_if(state.generations, is_spent);
  if (!state.result) return;
  state.result->is_used = state.has_been_used = true;
  state.fetched_kernels.insert(recording_.launches[state.result->launch].kernel);
}

void DataFlow::copied_to(BufferId buffer, const ByteSet& bytes, CallId call) {
  BufferState& state = buffers_[buffer];
  if (state.is_exempt) return;
  state.is_known = true;
  if (state.result && !state.result->overwritten_by) state.result->overwritten_by = call;
  for (Generation& generation : state.generations) {
    if (!generation.unread.first_common(bytes)) continue;
    if (!generation.reader) {
      erase_all(generation.unread, bytes);
      // What is left of a result is too little to judge it by.
      if (generation.origin == Generation::Origin::kernel) generation.unread = {};
      continue;
    }
    if (unused_.generations.size() < most_kept_suspects) unused_.generations.push_back(generation);
    generation.unread = {};
  }
  std::erase_if(state.generations, is_spent);

  const bool fills = recording_.calls[call].kind == CallKind::fill;
  Generation generation =
      generation_of(fills ? Generation::Origin::fill : Generation::Origin::copy, buffer, bytes, call);
  // An array that is uploaded row by row is one input.
  Generation* last = state.generations.empty() ? nullptr : &state.generations.back();
  if (last == nullptr || last->origin != generation.origin || last->reader ||
      last->extent.end > generation.extent.begin) {
    add(state, std::move(generation));
    return;
  }
  insert_all(last->unread, bytes);
  last->extent.end = generation.extent.end;
  last->bytes += generation.bytes;
}

// A library's routine has no slips of indexing to find, so whatever it is given counts as used.
void DataFlow::used_by_library(const Footprint& footprint) {
  for (const auto& [buffer, use] : footprint.buffers) {
    BufferState& state = buffers_[buffer];
    state.generations.clear();
    state.result.reset();
    state.is_known = state.has_been_used = true;
  }
}

void DataFlow::performed(CallId call, const Footprint& footprint) {
  const Call& work = recording_.calls[call];
  if (work.kind == CallKind::library) return used_by_library(footprint);
  if ((work.kind != CallKind::copy && work.kind != CallKind::fill) || !work.target) return;
  const Space target = recording_.buffers[work.target->buffer].space;
  const bool from_device = work.source && recording_.buffers[work.source->buffer].space == Space::global;
  const bool to_host =
      target == Space::host || target == Space::pinned || (target == Space::managed && from_device);
  for (const auto& [buffer, use] : footprint.buffers) {
    // A copy out of pinned or managed memory is the host's way of using it.
    const bool fetches = to_host && !is_host_visible(recording_.buffers[buffer].space);
    if (!use.read.empty()) copied_from(buffer, use.read, call, fetches);
  }
  for (const auto& [buffer, use] : footprint.buffers) {
    if (use.written.empty()) continue;
    if (to_host || target == Space::texture) {
      exempt(buffer);
    } else {
      copied_to(buffer, use.written, call);
    }
  }
}

std::vector<Finding> DataFlow::finish() {
  for (auto& [buffer, state] : buffers_) {
    if (recording_.buffers[buffer].in_library) continue;
    for (Generation& generation : state.generations) unused_.generations.push_back(std::move(generation));
    if (!state.result || state.result->is_used || is_host_visible(recording_.buffers[buffer].space)) continue;
    // A kernel that is run again after its result was fetched is being timed.
    const Launch& launch = recording_.launches[state.result->launch];
    if (launch.in_library || state.fetched_kernels.contains(launch.kernel)) continue;
    if (printing_launches_.contains(state.result->launch)) continue;
    state.result->follows_used_results = state.has_been_used;
    unused_.results.push_back(*state.result);
  }
  return report_unused_data(recording_, unused_);
}

}  // namespace stridelab::analysis
