#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/lane_pattern.hpp"
#include "device/memory.hpp"
#include "recording/recording.hpp"

namespace stridelab::analysis {

/// Buffers are numbered from 0 in the order in which a launch first touches them, and so are sites, so that
/// observers can keep their state in short vectors.
using UseId = std::uint32_t;
using SiteId = std::uint32_t;
inline constexpr SiteId no_site = ~SiteId{0};

/// One line's reads, writes or atomics on one buffer.
struct Site {
  SourceLine line;
  BufferId buffer = 0;
  Op op = Op::read;
  UseId use = 0;
  SiteId id = no_site;
};

/// An access, with its site and its pattern of lanes, which are looked up once for all the analyses.
struct ResolvedAccess {
  const Access& access;
  const Site& site;
  PlacedPattern place;
};

/// Orders the findings of one launch by when they were first seen.
using SequenceNumber = std::uint32_t;

/// What the observers of one launch share.
class LaunchScope {
 public:
  LaunchScope(const Recording& recording, LaunchId launch) : recording_(recording), launch_(launch) {}

  const Recording& recording() const { return recording_; }
  LaunchId launch_id() const { return launch_; }
  const Launch& launch() const { return recording_.launches[launch_]; }
  /// The reference lasts only for the present event, since a device may add buffers as it goes.
  const Buffer& buffer(BufferId id) const { return recording_.buffers[id]; }

  const Site& site_of(const Access& access) {
    Site& recent = recent_[recent_place(access)];
    const bool same = recent.line == access.line && recent.buffer == access.buffer && recent.op == access.op;
    if (!same || recent.id == no_site) recent = site_at(access.line, access.buffer, access.op);
    return recent;
  }
  /// The reference lasts until the next site is added.
  const Site& site_at(SourceLine line, BufferId buffer, Op op);
  const std::vector<Site>& sites() const { return sites_; }
  const std::vector<BufferId>& used_buffers() const { return used_buffers_; }

  SequenceNumber now() { return next_sequence_++; }
  /// Whether a check has met anything that it may report.
  bool has_seen_anything() const { return next_sequence_ != 0; }
  /// Starts an error on `line`, or on the line of the launch itself if `line` is unknown.
  Finding start_finding(FindingKind kind, SourceLine line) const;
  void add(SequenceNumber sequence, Finding finding);
  /// Whether an error that happened before `sequence` has been added.
  bool has_error_before(SequenceNumber sequence) const;
  /// In the order in which they happened.
  std::vector<Finding> take_findings();

  /// "thread 26 of block 7".
  std::string name(ThreadId thread) const { return describe(thread, launch()); }
  /// "line 26", "line 3 of tile.cuh", or "library code".
  std::string name(SourceLine line) const;

 private:
  static constexpr std::uint32_t recent_sites = 128;

  static std::uint32_t recent_place(const Access& access) {
    return (access.line.line * 11 + access.buffer * 3 + static_cast<std::uint32_t>(access.op)) % recent_sites;
  }

  const Recording& recording_;
  LaunchId launch_;
  std::array<Site, recent_sites> recent_;
  std::map<std::tuple<SourceLine, BufferId, Op>, SiteId> site_ids_;
  std::map<BufferId, UseId> use_ids_;
  std::vector<Site> sites_;
  std::vector<BufferId> used_buffers_;
  SequenceNumber next_sequence_ = 0;
  std::multimap<SequenceNumber, Finding> findings_;
};

/// The element at `index`, which is made first if the vector is too short.
template <class T>
[[gnu::always_inline]] inline T& grown_to(std::vector<T>& items, std::size_t index) {
  if (index >= items.size()) [[unlikely]] {
    items.resize(index + 1);
  }
  return items[index];
}

}  // namespace stridelab::analysis
