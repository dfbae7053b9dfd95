#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "analysis/access_sets.hpp"
#include "analysis/shadow_plane.hpp"

namespace stridelab::analysis {

/// Strong accesses do not race with one another: they are atomics, and volatile accesses to global memory.
enum class AccessKind : std::uint8_t { read, write, strong_read, strong_write };
inline constexpr std::array access_kinds = {AccessKind::write, AccessKind::read, AccessKind::strong_write,
                                            AccessKind::strong_read};

constexpr unsigned bit_of(AccessKind kind) { return 1U << static_cast<unsigned>(kind); }

/// The kinds that can race with `kind`, as bits.
constexpr unsigned rivals_of(AccessKind kind) {
  using enum AccessKind;
  constexpr std::array<unsigned, 4> rivals = {
      bit_of(write) | bit_of(strong_write),
      bit_of(read) | bit_of(write) | bit_of(strong_read) | bit_of(strong_write), bit_of(write),
      bit_of(read) | bit_of(write)};
  return rivals[static_cast<std::size_t>(kind)];
}

/// One warp's access, as a Shadow remembers it.
struct Visit {
  Stamp stamp;
  Time barrier_time = 0;
  AccessKind kind = AccessKind::read;
};

/// The earlier accesses to one copy of a buffer that a later one could race with, byte by byte.
///
/// Most buffers are only read, or only updated by atomics, between one barrier and the next. Such accesses
/// wait in a list, which is usually thrown away unread.
class Shadow {
 public:
  bool has_rivals(AccessKind kind) const { return (kinds_ & rivals_of(kind)) != 0; }
  bool has(AccessKind kind) const { return (kinds_ & bit_of(kind)) != 0; }

  void postpone(const Visit& visit, const PlacedPattern& place) {
    kinds_ |= bit_of(visit.kind);
    if (patterns_.empty() || patterns_.back().serial != place.pattern->serial) [[unlikely]] {
      postpone_other_pattern(visit, place);
      return;
    }
    waiting_.push_back({visit, place.start, static_cast<std::uint32_t>(patterns_.size() - 1)});
  }
  std::size_t waiting_bytes() const {
    return waiting_.size() * sizeof(Waiting) + patterns_.size() * sizeof(LanePattern);
  }
  /// Moves the waiting accesses into the planes. Say which kind comes next, if it is a rival of theirs.
  void catch_up(AccessSets& sets, const HappensBefore& order, AccessKind next);

  /// Makes granules fine enough for an access, and gives their size as a power of two.
  std::uint32_t fit(const PlacedPattern& place, AccessSets& sets);
  /// Whether an access that has been fitted is exactly one tile.
  bool is_one_tile(const PlacedPattern& place) const {
    return place.pattern->in_order && place.pattern->width == 1U << shift_ &&
           place.start % (std::int64_t{warp_size} << shift_) == 0;
  }
  /// Remembers some lanes of an access that has been fitted, and that is no plain write.
  void add(const Visit& visit, const PlacedPattern& place, LaneMask lanes, AccessSets& sets,
           const HappensBefore& order);

  ShadowPlane& plane(AccessKind kind) { return planes_[static_cast<std::size_t>(kind)]; }
  void reset();

 private:
  static constexpr std::uint32_t no_granules = 8;

  struct Waiting {
    Visit visit;
    std::int64_t start = 0;
    std::uint32_t pattern = 0;
  };

  void postpone_other_pattern(const Visit& visit, const PlacedPattern& place);
  bool add_tile(const Visit& visit, std::uint64_t tile, AccessSets& sets, const HappensBefore& order);

  unsigned kinds_ = 0;
  std::uint32_t shift_ = no_granules;
  std::vector<Waiting> waiting_;
  std::vector<LanePattern> patterns_;
  std::array<ShadowPlane, access_kinds.size()> planes_;
};

}  // namespace stridelab::analysis
