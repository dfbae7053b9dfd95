#include "runtime/timeline.hpp"

#include <algorithm>
#include <array>

namespace stridelab::runtime {

namespace {

constexpr std::uint32_t streams_in_a_node = 8;
constexpr std::uint32_t children_of_a_node = 4;
/// Up to this many streams, each call lists the last work in all of them that it follows.
constexpr std::size_t few_streams = 16;

std::vector<CallId> calls_of(const std::vector<VectorClock::Entry>& entries) {
  std::vector<CallId> calls(entries.size());
  std::ranges::transform(entries, calls.begin(), &VectorClock::Entry::call);
  return calls;
}

}  // namespace

/// Node number n holds the streams from 8n on. The root is node 0, and the digits of n in bijective base 4,
/// the lowest first, give the path to node n.
struct VectorClock::Node {
  std::array<CallId, streams_in_a_node> ends{};  ///< One more than each stream's call, or 0 if it has none.
  std::array<Link, children_of_a_node> children;

  bool operator==(const Node&) const = default;
};

bool VectorClock::covers(std::uint32_t stream, CallId call) const {
  const Node* node = root_.get();
  for (std::uint32_t path = stream / streams_in_a_node; path != 0 && node != nullptr;
       path = (path - 1) / children_of_a_node)
    node = node->children[(path - 1) % children_of_a_node].get();
  return node != nullptr && node->ends[stream % streams_in_a_node] > call;
}

VectorClock::Link VectorClock::advanced(const Link& node, std::uint32_t path, std::uint32_t place,
                                        CallId end) {
  auto copy = node ? std::make_shared<Node>(*node) : std::make_shared<Node>();
  if (path == 0) {
    copy->ends[place] = end;
  } else {
    Link& child = copy->children[(path - 1) % children_of_a_node];
    child = advanced(child, (path - 1) / children_of_a_node, place, end);
  }
  return copy;
}

void VectorClock::advance(std::uint32_t stream, CallId call) {
  root_ = advanced(root_, stream / streams_in_a_node, stream % streams_in_a_node, call + 1);
}

VectorClock::Link VectorClock::joined(const Link& one, const Link& other) {
  if (!one || one == other) return other;
  if (!other) return one;
  Node both;
  for (std::uint32_t i = 0; i < streams_in_a_node; ++i) both.ends[i] = std::max(one->ends[i], other->ends[i]);
  for (std::uint32_t i = 0; i < children_of_a_node; ++i)
    both.children[i] = joined(one->children[i], other->children[i]);
  if (both == *other) return other;
  return both == *one ? one : std::make_shared<const Node>(std::move(both));
}

void VectorClock::collect(const Node* node, const Node* known, std::uint32_t number, std::uint32_t weight,
                          std::vector<Entry>& entries) {
  if (node == nullptr || node == known) return;
  for (std::uint32_t i = 0; i < streams_in_a_node; ++i) {
    if (node->ends[i] > (known != nullptr ? known->ends[i] : 0))
      entries.push_back({number * streams_in_a_node + i, node->ends[i] - 1});
  }
  for (std::uint32_t i = 0; i < children_of_a_node; ++i) {
    collect(node->children[i].get(), known != nullptr ? known->children[i].get() : nullptr,
            number + (i + 1) * weight, weight * children_of_a_node, entries);
  }
}

std::vector<VectorClock::Entry> VectorClock::beyond(const VectorClock& known) const {
  std::vector<Entry> entries;
  collect(root_.get(), known.root_.get(), 0, 1, entries);
  std::ranges::sort(entries, {}, &Entry::stream);
  return entries;
}

std::vector<CallId> Timeline::pending_calls(const VectorClock& clock) const {
  return calls_of(clock.beyond(host_));
}

// Any call that another follows is the earlier of the two, so the latest calls stand for the most others.
std::vector<CallId> Timeline::last_calls(const VectorClock& clock) const {
  if (streams_.size() <= few_streams) return calls_of(clock.beyond({}));
  std::vector<VectorClock::Entry> entries = clock.beyond(host_);
  std::vector<CallId> calls;
  while (!entries.empty() && calls.size() < few_streams) {
    const auto [stream, call] = std::ranges::max(entries, {}, &VectorClock::Entry::call);
    calls.push_back(call);
    const Stream& own = streams_[stream];
    std::erase_if(entries, [&](VectorClock::Entry entry) {
      return entry.call == call || (own.last == call && own.before_last.covers(entry.stream, entry.call));
    });
  }
  for (const VectorClock::Entry entry : entries) calls.push_back(entry.call);
  return calls;
}

std::uint32_t Timeline::add_stream(bool blocking) {
  streams_.push_back({.blocking = blocking});
  return streams_.size() - 1;
}

VectorClock Timeline::before_next(std::uint32_t stream) const {
  VectorClock clock = streams_[stream].clock;
  clock.join(host_);
  if (streams_[stream].blocking) {
    clock.join(stream == default_stream ? blocking_streams_ : streams_[default_stream].clock);
  }
  return clock;
}

const VectorClock& Timeline::issue(std::uint32_t stream, CallId call) {
  VectorClock& clock = streams_[stream].clock = streams_[stream].before_last = before_next(stream);
  clock.advance(stream, call);
  streams_[stream].last = call;
  if (streams_[stream].blocking) blocking_streams_.join(clock);
  everything_.join(clock);
  return clock;
}

}  // namespace stridelab::runtime
