#include "analysis/checks_fork.hpp"

#include <map>
#include <vector>

#include "analysis/event_log.hpp"

namespace stridelab::analysis {
namespace {

constexpr std::size_t most_logged_bytes = 64 << 20;

class ChecksFork final : public ObserverFork {
 public:
  ChecksFork(LaunchChecks& main, FlowWatcher& main_flow, const Memory& memory)
      : main_(main),
        own_(main.scope.recording(), main.scope.launch_id(), memory, no_set_bytes_),
        main_flow_(main_flow),
        flow_(main_flow.fork(own_.scope)) {
    if (main.races.trusts_barriers()) own_.races.barrier_mismatched();
    const std::vector<BufferId>& used = main.scope.used_buffers();
    for (UseId use = 0; use < used.size(); ++use) {
      if (!outlives_launch(main.scope.buffer(used[use]).space)) continue;
      needs_of_buffers_[used[use]] = {.reads = main.checks_reads(use),
                                      .values = main.unset.needs_values(used[use])};
    }
  }

  void block_started(std::uint64_t block, std::uint32_t slot) override {
    own_.block_started(block, slot);
    flow_.block_started(block, slot);
    log_.add(EventLog::BlockStarted{block, slot});
  }

  void block_ended(std::uint64_t /*block*/, std::uint32_t slot) override {
    flow_.block_ended(slot);
    log_.add(EventLog::BlockEnded{slot});
  }

  void accessed(const Access& access) override {
    if (flow_.wants_everything() || !own_.take_expected(access)) examine(access);
  }

  void fetched(const SuspectFetch& fetch) override { log_.add(fetch); }

  void local_created(WarpId warp, std::uint32_t slot, LaneMask lanes, BufferId id) override {
    own_.unset.local_created(warp, slot, lanes, id);
  }

  void barrier_passed(std::uint64_t /*block*/, std::uint32_t slot, SourceLine line,
                      std::span<const LaneMask> lanes) override {
    own_.races.barrier_passed(slot, line, lanes);
    flow_.barrier_passed(slot, lanes);
    log_.add_barrier(slot, line, lanes);
  }

  void warp_synced(WarpId warp, std::uint32_t slot, LaneMask lanes) override {
    own_.races.warp_synced(warp, slot, lanes);
    flow_.warp_synced(warp, slot);
    log_.add(EventLog::WarpSynced{warp, slot, lanes});
  }

  void copies_progressed(const CopyProgress& progress) override { own_.copies.progressed(progress); }

  void fenced(WarpId /*warp*/, std::uint32_t /*slot*/, LaneMask /*lanes*/, Scope /*scope*/) override {
    must_abort_ = true;
  }
  void faulted(const Fault& /*fault*/) override { must_abort_ = true; }

  bool wants_all_offsets() const override { return false; }

  bool can_commit() const override {
    return !must_abort_ && !own_.scope.has_seen_anything() && log_.bytes() <= most_logged_bytes;
  }

  void commit(std::span<const LaneMask> unchanged) override {
    // New sites are added in the order of their first accesses, so they get the numbers that a serial run
    // would give them.
    for (const Site& site : std::span(own_.scope.sites()).subspan(main_sites_.size())) {
      main_sites_.push_back(main_.scope.site_at(site.line, site.buffer, site.op).id);
    }
    own_.forms.settle();
    main_.counter.take_from(own_.counter, main_sites_);
    main_.unset.learn_from(own_.unset, main_sites_);
    main_.races.learn_from(own_.races, main_sites_);
    main_flow_.take_from(flow_);
    main_.aliases.learn_from(own_.aliases);
    log_.play(main_, main_sites_, unchanged);
  }

 private:
  /// What the launch's own checks need to know about the accesses to one allocation.
  struct Needs {
    bool reads = true;
    bool values = true;
  };

  [[gnu::noinline]] void examine(const Access& access) {
    const ResolvedAccess resolved = own_.forms.resolve_and_count(access, patterns_);
    flow_.accessed(resolved);
    must_abort_ |= access.ordering > Ordering::relaxed;
    const bool may_expect_more = is_plain_read_in_form(access) && flow_.ignores_reads(resolved);
    if (!outlives_launch(access.space)) {
      own_.check(resolved);
      if (may_expect_more) own_.expect_more(resolved);
    } else if (!defer(resolved) && may_expect_more) {
      own_.forms.find(access)->is_only_counted = true;
    }
  }

  /// Logs an access to an allocation, and returns true, unless the launch's own checks have no use for it.
  bool defer(const ResolvedAccess& resolved) {
    const Access& access = resolved.access;
    std::optional<Needs>& needs = grown_to(needs_, resolved.site.use);
    if (!needs) needs = needs_of_buffers_[access.buffer];
    if (access.op == Op::read && access.ordering == Ordering::weak && !needs->reads) return false;
    // The log keeps no values, so the fork gives up where they would matter: where several lanes write one
    // address, and where a lane may have read poison.
    must_abort_ |= access.op == Op::write && resolved.place.pattern->repeats != 0;
    must_abort_ |= needs->values && UnsetCheck::may_have_found_poison(access);
    log_.add(resolved);
    return true;
  }

  LaunchChecks& main_;
  SetBytes no_set_bytes_;
  LaunchChecks own_;
  FlowWatcher& main_flow_;
  FlowWatcher flow_;
  PatternCache patterns_;
  EventLog log_;
  std::map<BufferId, Needs> needs_of_buffers_;
  std::vector<std::optional<Needs>> needs_;  ///< By own UseId.
  std::vector<SiteId> main_sites_;           ///< By own SiteId.
  bool must_abort_ = false;
};

}  // namespace

std::unique_ptr<ObserverFork> fork_checks(LaunchChecks& checks, FlowWatcher& flow, const Memory& memory) {
  return std::make_unique<ChecksFork>(checks, flow, memory);
}

}  // namespace stridelab::analysis
