#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "analysis/launch_scope.hpp"
#include "device/memory.hpp"

namespace stridelab::analysis {

/// Which bytes of each allocation have been given a value, over a whole run.
using SetBytes = std::map<BufferId, ByteSet>;

/// Finds reads of memory that nothing has written. A read counts only if none of its bytes was written,
/// since a wide load may take in a struct's padding.
class UnsetCheck {
 public:
  UnsetCheck(LaunchScope& scope, const Memory& memory, SetBytes& set_bytes)
      : scope_(scope), memory_(memory), set_bytes_(set_bytes) {}

  void block_started(std::uint32_t slot);
  void local_created(WarpId warp, std::uint32_t slot, LaneMask lanes, BufferId buffer);
  void accessed(const ResolvedAccess& resolved) {
    const Access& access = resolved.access;
    if (access.space == Space::local) {
      check_local(resolved);
      return;
    }
    Copy& copy = grown_to(access.space == Space::shared ? blocks_[access.slot].shared : persistent_,
                          resolved.site.use);
    if (!copy.complete) update(resolved, copy);
  }
  void finish();

  /// Whether reads of an allocation that the launch has used can still change anything here.
  bool checks_reads(UseId use) const { return use >= persistent_.size() || !persistent_[use].complete; }
  /// Whether the copy of a buffer that this access has just reached needs no more checks.
  bool is_complete(const ResolvedAccess& resolved) const {
    const Access& access = resolved.access;
    return (access.space == Space::shared ? blocks_[access.slot].shared : persistent_)[resolved.site.use]
        .complete;
  }
  /// Whether the values that are read are needed to tell if an allocation is unset. They are for memory that
  /// the host writes directly.
  bool needs_values(BufferId buffer) const;
  /// Whether the access may have read poison. If it has not, it can be checked without its values.
  static bool may_have_found_poison(const Access& access);
  /// Merges in what a fork has learned, if it found no mistake. `own_sites` maps the fork's sites to this
  /// check's.
  void learn_from(const UnsetCheck& fork, std::span<const SiteId> own_sites);

 private:
  /// Which bytes are set in one copy of a buffer. An allocation has one copy, and a shared array one for each
  /// block.
  struct Copy {
    ByteSet own;
    ByteSet* persistent = nullptr;  ///< Stands in for `own` if the buffer outlives the launch.
    std::uint64_t size = 0;
    bool opened = false;
    bool complete = false;  ///< It is all set, or is not checked, so no access to it can be a mistake.
    bool changed = false;   ///< Written since `complete` was worked out.

    ByteSet& set() { return persistent != nullptr ? *persistent : own; }
  };
  /// For each byte of a local buffer, the lanes of one warp that have written it.
  using LocalCopy = std::vector<LaneMask>;
  struct Block {
    std::vector<Copy> shared;                           ///< By UseId.
    std::vector<std::map<BufferId, LocalCopy>> locals;  ///< By warp.
  };
  struct Reads {
    SequenceNumber sequence = 0;
    ThreadId thread;
    std::int64_t offset = 0;
    std::uint64_t count = 0;
    std::uint64_t set_before = 0;  ///< How many bytes had a value, if those were all at the start.
    bool any_set = false;
  };
  struct SiteState {
    Reads whole;   ///< Reads of elements that have no value at all.
    Reads fields;  ///< Reads of the unset part of a struct that is partly set.
    ByteSet fields_read;
  };

  void open(Copy& copy, const Access& access);
  void update(const ResolvedAccess& resolved, Copy& copy);
  void check(const ResolvedAccess& resolved, Copy& copy);
  void check_local(const ResolvedAccess& resolved);
  bool host_wrote(const ResolvedAccess& resolved, std::uint32_t lane) const;
  template <class IsSet>
  void note_unset(const ResolvedAccess& resolved, LaneMask lanes, IsSet any_set);
  void note_fields(const ResolvedAccess& resolved);
  Finding describe(const Site& site, const Reads& reads, bool is_field) const;

  LaunchScope& scope_;
  const Memory& memory_;
  SetBytes& set_bytes_;
  std::vector<Copy> persistent_;  ///< By UseId.
  std::vector<Block> blocks_;     ///< By slot.
  std::map<SiteId, SiteState> sites_;
};

}  // namespace stridelab::analysis
