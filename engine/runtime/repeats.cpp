#include "runtime/repeats.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/runtime.hpp"

namespace stridelab::runtime {
namespace {

/// Work is remembered only if doing it takes longer than copying or comparing its allocations would.
constexpr std::uint64_t fewest_instructions_to_remember = 2000;
constexpr std::uint64_t most_bytes_for_an_instruction = 64;
/// A run is forgotten once this many in a row with its key have found other inputs.
constexpr std::uint32_t most_misses_of_a_run = 4;
constexpr std::size_t most_remembered_runs = 64;
constexpr std::size_t most_histories = 4096;

using SavedBytes = std::shared_ptr<const std::vector<std::byte>>;

bool is_saved_in(const SavedBytes& saved, const Allocation& allocation) {
  return saved && std::memcmp(saved->data(), allocation.data, allocation.size) == 0;
}

/// Another host thread may be writing other parts of pinned or managed memory, which must be left alone.
std::vector<ByteRange> ranges_to_restore(const Allocation& allocation, const Footprint& footprint) {
  if (!is_host_visible(allocation.space)) return {{0, allocation.size}};
  const auto use = footprint.buffers.find(allocation.buffer);
  if (use == footprint.buffers.end()) return {};
  std::vector<ByteRange> ranges = use->second.written.ranges();
  for (const ByteRange range : use->second.atomic.ranges()) ranges.push_back(range);
  return ranges;
}

}  // namespace

/// What an allocation held at some time.
struct Repeats::State {
  BufferId buffer = 0;
  std::uint64_t version = 0;
  SavedBytes bytes;  ///< Null if only the version can show that it is unchanged.
  ByteSet set;
  // The checks go by these two, and the lab may learn better ones later.
  ElementType type;
  bool in_library = false;
};

struct Repeats::Run {
  struct Change {
    State after;
    std::vector<ByteRange> ranges;
  };

  WorkKey key;
  std::vector<State> before;
  std::vector<Change> changes;
  std::shared_ptr<LaunchOutcome> outcome;
  std::uint64_t saved_bytes = 0;
  std::uint32_t misses = 0;
};

Repeats::Repeats(Runtime& runtime) : runtime_(runtime) {}

Repeats::~Repeats() = default;

void Repeats::forget_all() {
  histories_.clear();
  runs_.clear();
}

const Allocation* Repeats::live(BufferId buffer) const {
  const Allocation* allocation = runtime_.memory.holding(runtime_.memory.buffer(buffer).address, 0);
  return allocation != nullptr && allocation->buffer == buffer ? allocation : nullptr;
}

Repeats::State Repeats::state_of(const Allocation& allocation, bool keeps_bytes) {
  const Buffer& buffer = runtime_.memory.buffer(allocation.buffer);
  if (keeps_bytes) runtime_.memory.touch(allocation);
  return {allocation.buffer,
          versions_[allocation.buffer],
          keeps_bytes
              ? std::make_shared<std::vector<std::byte>>(allocation.data, allocation.data + allocation.size)
              : nullptr,
          runtime_.analyses.set_bytes(allocation.buffer),
          buffer.type,
          buffer.in_library};
}

// A state that turns out to hold takes the present version, which spares the next comparison.
bool Repeats::holds(State& state) {
  const Allocation* allocation = live(state.buffer);
  const Buffer& buffer = runtime_.memory.buffer(state.buffer);
  if (allocation == nullptr || buffer.type != state.type || buffer.in_library != state.in_library)
    return false;
  if (state.version == versions_[state.buffer] && !is_host_visible(allocation->space)) return true;
  if (!is_saved_in(state.bytes, *allocation) ||
      state.set.ranges() != runtime_.analyses.set_bytes(state.buffer).ranges())
    return false;
  state.version = versions_[state.buffer];
  return true;
}

void Repeats::restore(const Run& run) {
  for (const auto& [after, ranges] : run.changes) {
    std::byte* const data = live(after.buffer)->data;
    for (const ByteRange range : ranges)
      std::memcpy(data + range.begin, after.bytes->data() + range.begin, range.size());
    runtime_.analyses.set_bytes(after.buffer) = after.set;
    versions_[after.buffer] = after.version;
  }
}

// There is always room for one run that changes all of the program's memory, unless that is vast.
bool Repeats::make_room(std::uint64_t bytes) {
  const std::uint64_t in_use = runtime_.accounts.device_bytes + runtime_.accounts.host_visible_bytes;
  const std::uint64_t room = std::min((std::uint64_t{64} << 20) + 2 * in_use, std::uint64_t{2} << 30);
  if (bytes > room) return false;
  std::size_t count = 0;
  runs_.erase(std::ranges::find_if(runs_,
                                   [&](const Run& run) {
                                     bytes += run.saved_bytes;
                                     return bytes > room || ++count == most_remembered_runs;
                                   }),
              runs_.end());
  return true;
}

// Returns false if the work has used memory in a way that was not foreseen when the run began.
bool Repeats::complete(Run& run, const Attempt::Effects& effects) {
  const auto is_used = [&](const State& state) { return effects.is_written.contains(state.buffer); };
  std::erase_if(run.before, std::not_fn(is_used));
  if (run.before.size() != effects.is_written.size()) return false;
  for (State& before : run.before) {
    const Allocation& allocation = *live(before.buffer);
    const bool is_written = effects.is_written.at(before.buffer);
    const std::uint64_t version = before.version;
    if (holds(before)) {
      // Writing what was already there makes no new version, so other work that reads it is still a repeat.
      versions_[before.buffer] = before.version = version;
      continue;
    }
    // Merely reading pinned or managed memory can teach the lab that the host has set it.
    if (!is_written && !is_saved_in(before.bytes, allocation)) return false;
    run.changes.push_back(
        {state_of(allocation, is_written),
         is_written ? ranges_to_restore(allocation, effects.footprint) : std::vector<ByteRange>{}});
    if (is_written) run.saved_bytes += allocation.size;
  }
  run.outcome = effects.outcome;
  return true;
}

Repeats::Attempt::Attempt(Repeats& repeats, WorkKey key) : repeats_(repeats), key_(std::move(key)) {}

Repeats::Attempt::~Attempt() = default;

std::optional<std::shared_ptr<LaunchOutcome>> Repeats::Attempt::replay(
    const std::function<bool(const LaunchOutcome&)>& is_acceptable) {
  std::list<Run>& runs = repeats_.runs_;
  const auto found = std::ranges::find_if(runs, [&](Run& run) {
    return run.key == key_ && (!is_acceptable || is_acceptable(*run.outcome)) &&
           std::ranges::all_of(run.before, [&](State& state) { return repeats_.holds(state); });
  });
  if (found == runs.end()) {
    runs.remove_if([&](Run& run) { return run.key == key_ && ++run.misses == most_misses_of_a_run; });
    return std::nullopt;
  }
  found->misses = repeats_.histories_[key_].misses = 0;
  runs.splice(runs.begin(), runs, found);
  repeats_.restore(*found);
  return found->outcome;
}

// The steps of a simulation have the same key and never repeat, so they are watched ever more seldom.
bool Repeats::Attempt::watch() {
  const auto history = repeats_.histories_.find(key_);
  if (history == repeats_.histories_.end() || !std::has_single_bit(++history->second.misses)) return false;
  std::vector<std::pair<const Allocation*, bool>> inputs;
  std::uint64_t bytes_before = 0;
  std::uint64_t bytes_after = 0;
  for (const auto& [buffer, use] : history->second.uses) {
    const Allocation* allocation = repeats_.live(buffer);
    if (allocation == nullptr) return false;
    const bool may_change =
        use.is_written || use.version != repeats_.versions_[buffer] || is_host_visible(allocation->space);
    inputs.emplace_back(allocation, may_change);
    bytes_before += may_change ? allocation->size : 0;
    bytes_after += use.is_written ? allocation->size : 0;
  }
  if (!repeats_.make_room(bytes_before + bytes_after)) return false;
  watched_ = std::make_unique<Run>(Run{.key = key_, .saved_bytes = bytes_before});
  for (const auto& [allocation, may_change] : inputs)
    watched_->before.push_back(repeats_.state_of(*allocation, may_change));
  return true;
}

void Repeats::Attempt::finish(const Effects& effects) {
  if (effects.instructions < fewest_instructions_to_remember) return;
  std::uint64_t bytes = 0;
  for (const auto& [buffer, is_written] : effects.is_written) {
    const Allocation* allocation = repeats_.live(buffer);
    if (allocation == nullptr) return;
    if (is_written || is_host_visible(allocation->space)) bytes += allocation->size;
  }
  if (bytes / most_bytes_for_an_instruction > effects.instructions) return;
  if (watched_ && repeats_.complete(*watched_, effects)) repeats_.runs_.push_front(std::move(*watched_));

  if (repeats_.histories_.size() >= most_histories) repeats_.histories_.clear();
  std::map<BufferId, History::Use>& uses = repeats_.histories_[key_].uses;
  uses.clear();
  for (const auto& [buffer, is_written] : effects.is_written)
    uses[buffer] = {is_written, repeats_.versions_[buffer]};
}

}  // namespace stridelab::runtime
