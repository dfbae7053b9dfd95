#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "analysis/launch_scope.hpp"

namespace stridelab::analysis {

/// Finds `extern __shared__` arrays that overwrite each other, as they can because all start at one address.
///
/// Using several names is not a mistake in itself: they may keep to different parts, take turns, or be meant
/// as the same data. The mistake is to write through one name, overwrite that through another which has not
/// read it, and then read it back through the first.
class AliasCheck {
 public:
  explicit AliasCheck(LaunchScope& scope) : scope_(scope) {}

  void block_started(std::uint32_t slot) {
    if (slot < blocks_.size()) blocks_[slot].clear();
  }
  bool minds(const Access& access) const { return access.extern_name != nullptr || access.buffer == buffer_; }
  void accessed(const ResolvedAccess& resolved) {
    if (minds(resolved.access)) check(resolved);
  }
  /// Merges in what a fork has learned, if it found no mistake.
  void learn_from(const AliasCheck& fork) { names_read_ |= fork.names_read_; }
  void finish();

 private:
  /// A bit for each ExternName::index.
  using Names = std::uint16_t;

  struct Byte {
    Names holders = 0;  ///< The names through which its present value has been written or read.
    Names losers = 0;   ///< The names whose value has been overwritten through another.
    const ExternName* writer = nullptr;
    SourceLine written_at;
  };
  struct Clash {
    SequenceNumber sequence = 0;
    const ExternName* loser = nullptr;
    Byte byte;
    SourceLine read_at;
    ThreadId reader;
    std::uint64_t offset = 0;
  };

  void check(const ResolvedAccess& resolved);
  void check_byte(const Access& access, std::uint32_t lane, std::uint64_t offset, Byte& byte);
  Finding describe(const Clash& clash) const;

  LaunchScope& scope_;
  BufferId buffer_ = ~BufferId{0};         ///< The dynamic shared memory, once a name has been used for it.
  std::vector<std::vector<Byte>> blocks_;  ///< By slot.
  Names names_read_ = 0;
  std::map<std::pair<std::uint8_t, std::uint8_t>, Clash> clashes_;  ///< By loser and writer.
};

}  // namespace stridelab::analysis
