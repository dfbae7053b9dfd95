#pragma once

#include <optional>

#include "analysis/access_counter.hpp"
#include "analysis/alias_check.hpp"
#include "analysis/analyses.hpp"
#include "analysis/copy_check.hpp"
#include "analysis/known_forms.hpp"
#include "analysis/race_check.hpp"
#include "analysis/texture_check.hpp"
#include "analysis/unset_check.hpp"

namespace stridelab::analysis {

/// Whether an access is one of which LaunchChecks can expect more.
inline bool is_plain_read_in_form(const Access& access) {
  return access.form != 0 && access.op == Op::read && access.ordering == Ordering::weak;
}

/// The analyses that keep state from every access. A launch has one set of them, and each of its forks has
/// another.
struct LaunchChecks {
  LaunchChecks(const Recording& recording, LaunchId launch, const Memory& memory, SetBytes& set_bytes)
      : scope(recording, launch),
        counter(scope),
        forms(scope, counter),
        unset(scope, memory, set_bytes),
        races(scope),
        copies(scope, races),
        aliases(scope),
        textures(scope, set_bytes) {}

  void block_started(std::uint64_t block, std::uint32_t slot) {
    unset.block_started(slot);
    races.block_started(block, slot);
    copies.block_started(slot);
    aliases.block_started(slot);
  }

  /// Hands an access to all of them but the counter. Its lanes must be in bounds and aligned.
  [[gnu::always_inline]] void check(const ResolvedAccess& resolved) {
    unset.accessed(resolved);
    copies.accessed(resolved);
    races.accessed(resolved);
    aliases.accessed(resolved);
    if (footprint && outlives_launch(resolved.access.space)) add_to_footprint(resolved);
  }

  /// Whether plain reads of an allocation that the launch has used can change anything but the counter.
  bool checks_reads(UseId use) const {
    return footprint || unset.checks_reads(use) || races.checks_reads(use);
  }

  /// Prepares `take_expected` for more reads like one that has just been checked. It must be a plain read
  /// with a form, and nothing but these checks may have a use for the others.
  void expect_more(const ResolvedAccess& resolved) {
    const Access& access = resolved.access;
    const bool is_shared = access.space == Space::shared;
    if (!is_shared && !checks_reads(resolved.site.use)) {
      forms.find(access)->is_only_counted = true;
    } else if ((is_shared || !footprint) && unset.is_complete(resolved) && !copies.minds(access) &&
               !aliases.minds(access)) {
      races.expect_walk(resolved, forms.find(access)->walk);
    }
  }

  /// The fast path, which counts and checks a read that was expected. Returns false, with nothing done, for
  /// any other access.
  [[gnu::always_inline]] bool take_expected(const Access& access) {
    KnownForm* const form = forms.find(access);
    if (form == nullptr) return false;
    KnownForm::Phase& phase = form->phase_of(access);
    if (!KnownForm::may_tally(phase, access) ||
        !(form->is_only_counted || races.continue_walk(access, form->walk)))
      return false;
    ++phase.uncounted;
    return true;
  }

  LaunchScope scope;
  AccessCounter counter;
  KnownForms forms;
  UnsetCheck unset;
  RaceCheck races;
  CopyCheck copies;
  AliasCheck aliases;
  TextureCheck textures;
  std::optional<Footprint> footprint;  ///< If it is wanted.

 private:
  void add_to_footprint(const ResolvedAccess& resolved) {
    const Access& access = resolved.access;
    Footprint::Use& use = footprint->buffers[access.buffer];
    const bool reads = access.op == Op::read;
    resolved.place.insert_into(reads ? use.read : access.op == Op::write ? use.written : use.atomic);
    SourceLine& line = reads ? use.read_line : use.written_line;
    if (!line.known()) line = access.line;
  }
};

}  // namespace stridelab::analysis
