#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "analysis/access_counter.hpp"
#include "analysis/race_check.hpp"

namespace stridelab::analysis {

/// What the analyses remember about the accesses that have one form (see Access::form).
struct KnownForm {
  /// The accesses that start at one offset within a sector. They all have the same cost.
  struct Phase {
    std::uint32_t uncounted = 0;  ///< How many the AccessCounter has yet to be told of.
    /// The lowest warp that the counter has been shown one from. No later one from that warp or a higher one
    /// can be its site's worst request, so those need only be counted.
    std::uint32_t lowest_warp = warp_size;
  };

  /// Whether an access may be counted in `uncounted`, without being shown to the counter.
  static bool may_tally(const Phase& phase, const Access& access) {
    return access.warp.warp >= phase.lowest_warp && phase.uncounted != UINT32_MAX;
  }
  Phase& phase_of(const Access& access) {
    return phases[static_cast<std::uint64_t>(access.start) % sector_bytes];
  }

  /// No analysis but the counter has any use for these accesses, for the rest of the launch.
  bool is_only_counted = false;
  RaceCheck::Walk walk;
  Site site;
  std::array<Phase, sector_bytes> phases;
  LanePattern pattern;
};

/// Finds the site and the pattern of each access, and counts it. For an access with a form that has come
/// before, all this takes one look-up and one increment.
class KnownForms {
 public:
  KnownForms(LaunchScope& scope, AccessCounter& counter) : scope_(scope), counter_(counter) {}

  /// Null if the access has no form, or is the first to have it.
  KnownForm* find(const Access& access) {
    return access.form < forms_.size() ? forms_[access.form].get() : nullptr;
  }

  [[gnu::always_inline]] ResolvedAccess resolve_and_count(const Access& access, PatternCache& patterns) {
    KnownForm* const form = find(access);
    if (form == nullptr) return resolve_and_count_new(access, patterns);
    const ResolvedAccess resolved{access, form->site, {&form->pattern, access.start}};
    KnownForm::Phase& phase = form->phase_of(access);
    if (KnownForm::may_tally(phase, access)) {
      ++phase.uncounted;
    } else {
      phase.lowest_warp = std::min(phase.lowest_warp, access.warp.warp);
      counter_.accessed(resolved);
    }
    return resolved;
  }

  /// Brings the counter up to date.
  void settle();

 private:
  ResolvedAccess resolve_and_count_new(const Access& access, PatternCache& patterns);

  LaunchScope& scope_;
  AccessCounter& counter_;
  std::vector<std::unique_ptr<KnownForm>> forms_;  ///< By number.
};

}  // namespace stridelab::analysis
