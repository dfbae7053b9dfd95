#include "analysis/analyses.hpp"

#include <algorithm>
#include <utility>

#include "analysis/address_check.hpp"
#include "analysis/checks_fork.hpp"
#include "analysis/data_flow.hpp"
#include "analysis/fault_check.hpp"
#include "analysis/finding_log.hpp"
#include "analysis/speed_notes.hpp"
#include "analysis/tracer.hpp"

namespace stridelab {
namespace analysis {

/// All that the analyses learned from one launch.
struct LaunchReport {
  Launch launch;  ///< With its counters, uses and trace.
  LaunchFlow flow;
  std::vector<Site> sites;
  std::vector<Finding> findings;
  Footprint footprint;
};

/// What lasts from one launch to the next.
struct RunState {
  Recording& recording;
  const Memory& memory;
  Analyses::HostNamer host_name;
  InstructionLimit limit;
  TraceAllowance allowance;
  PatternCache patterns;
  SetBytes set_bytes;
  FindingLog log;
  std::map<BufferId, SourceLine> store_lines;
  DataFlow data_flow{recording, memory};
  std::shared_ptr<const LaunchReport> report;  ///< Of the last launch, if it was wanted.

  void take_in(std::span<const Site> sites, std::vector<Finding> findings) {
    for (const Site& site : sites) {
      if (site.op != Op::read) store_lines[site.buffer] = site.line;
    }
    for (Finding& finding : findings) log.add(std::move(finding));
  }
};

/// Hands each event of a launch to the analyses that need it.
class LaunchObserver final : public ForkingObserver {
 public:
  LaunchObserver(RunState& run, LaunchId launch, bool wants_footprint, bool wants_report)
      : run_(run),
        wants_report_(wants_report),
        checks_(run.recording, launch, run.memory, run.set_bytes),
        flow_(run.data_flow.watch(checks_.scope, wants_report)),
        tracer_(run.allowance),
        addresses_(checks_.scope),
        faults_(checks_.scope, run.memory, run.host_name, run.limit) {
    if (wants_footprint) checks_.footprint.emplace();
  }

  void may_write_only(std::span<const BufferId> buffers) override { checks_.races.may_write_only(buffers); }

  std::unique_ptr<ObserverFork> fork() override {
    return tracer_.is_full() && !checks_.races.has_seen_fences() ? fork_checks(checks_, flow_, run_.memory)
                                                                 : nullptr;
  }

  void block_started(std::uint64_t block, std::uint32_t slot) override {
    tracer_.block_started(slot);
    checks_.block_started(block, slot);
    flow_.block_started(block, slot);
  }

  void block_ended(std::uint64_t /*block*/, std::uint32_t slot) override {
    checks_.races.block_ended(slot);
    flow_.block_ended(slot);
  }

  void accessed(const Access& access) override {
    if (flow_.wants_everything() || !checks_.take_expected(access)) examine(access);
  }

  void fetched(const SuspectFetch& fetch) override { checks_.textures.fetched(fetch); }

  void local_created(WarpId warp, std::uint32_t slot, LaneMask lanes, BufferId id) override {
    checks_.unset.local_created(warp, slot, lanes, id);
  }

  void barrier_passed(std::uint64_t /*block*/, std::uint32_t slot, SourceLine line,
                      std::span<const LaneMask> lanes) override {
    tracer_.barrier_passed(slot);
    checks_.races.barrier_passed(slot, line, lanes);
    flow_.barrier_passed(slot, lanes);
  }

  void warp_synced(WarpId warp, std::uint32_t slot, LaneMask lanes) override {
    checks_.races.warp_synced(warp, slot, lanes);
    flow_.warp_synced(warp, slot);
  }

  void fenced(WarpId warp, std::uint32_t slot, LaneMask lanes, Scope scope) override {
    checks_.races.fenced(warp, slot, lanes, scope);
  }

  void copies_progressed(const CopyProgress& progress) override { checks_.copies.progressed(progress); }

  void faulted(const Fault& fault) override {
    faults_.faulted(fault);
    if (std::holds_alternative<fault::BarrierMismatch>(fault.detail)) checks_.races.barrier_mismatched();
  }

  void assigned(const Assignment& assignment) override { tracer_.assigned(assignment); }
  void finished(std::span<const LineActivity> lines) override {
    activity_.assign(lines.begin(), lines.end());
  }
  bool wants_passes() const override { return tracer_.wants_passes(); }
  bool wants_assignments() const override { return tracer_.wants_assignments(); }
  bool wants_all_offsets() const override { return tracer_.keeps_accesses(); }
  HistoryRecorder* history() override { return tracer_.start_history(); }

  Footprint finish() {
    Launch& launch = run_.recording.launches[checks_.scope.launch_id()];
    launch.trace = tracer_.finish();
    checks_.forms.settle();
    checks_.counter.finish(activity_, launch);
    LaunchFlow flow = flow_of(checks_.scope, flow_);
    run_.data_flow.launched(checks_.scope.launch_id(), flow);
    addresses_.finish();
    checks_.unset.finish();
    checks_.textures.finish();
    checks_.copies.finish();
    checks_.races.finish();
    checks_.aliases.finish();
    faults_.finish();
    add_speed_notes(checks_.scope, checks_.counter.sites(), activity_);
    std::vector<Finding> findings = checks_.scope.take_findings();
    Footprint footprint = std::move(checks_.footprint).value_or(Footprint{});
    // The finding for an unset read names the copy that is to blame, and the next launch may follow another.
    if (wants_report_ && launch.trace.assignments.empty() &&
        std::ranges::count(findings, FindingKind::uninitialized_read, &Finding::kind) == 0) {
      run_.report =
          std::make_shared<LaunchReport>(launch, std::move(flow), checks_.scope.sites(), findings, footprint);
    }
    run_.take_in(checks_.scope.sites(), std::move(findings));
    return footprint;
  }

 private:
  [[gnu::noinline]] void examine(const Access& access) {
    if (access.lanes == 0) return;
    ResolvedAccess resolved = checks_.forms.resolve_and_count(access, run_.patterns);
    tracer_.accessed(access);
    addresses_.accessed(access, resolved.site);
    if (const LaneMask bad = access.outside | access.misaligned; bad != 0) {
      if (bad == access.lanes) return;
      resolved.place = run_.patterns.find(access, access.lanes & ~bad);
    }
    checks_.check(resolved);
    flow_.accessed(resolved);
    if (is_plain_read_in_form(access) && flow_.ignores_reads(resolved)) checks_.expect_more(resolved);
  }

  RunState& run_;
  bool wants_report_;
  LaunchChecks checks_;
  FlowWatcher flow_;
  Tracer tracer_;
  AddressCheck addresses_;
  FaultCheck faults_;
  std::vector<LineActivity> activity_;
};

}  // namespace analysis

struct Analyses::State {
  analysis::RunState run;
  std::optional<analysis::LaunchObserver> launch;
};

Analyses::Analyses(Recording& recording, const Memory& memory, DetailBudget budget, HostNamer host_name,
                   InstructionLimit limit)
    : state_(new State{.run = {recording, memory, std::move(host_name), limit, {.bytes = budget}}}) {}

Analyses::~Analyses() = default;

Observer& Analyses::begin_launch(LaunchId launch, bool wants_footprint, bool wants_report) {
  return state_->launch.emplace(state_->run, launch, wants_footprint, wants_report && is_trace_full());
}

Footprint Analyses::end_launch() {
  Footprint footprint = state_->launch->finish();
  state_->launch.reset();
  return footprint;
}

bool Analyses::is_trace_full() const { return state_->run.allowance.bytes.accesses == 0; }

std::shared_ptr<const analysis::LaunchReport> Analyses::take_report() {
  return std::move(state_->run.report);
}

bool Analyses::can_repeat(LaunchId id, const analysis::LaunchReport& report) const {
  // A finding may name the line of its launch.
  const Recording& recording = state_->run.recording;
  if (!report.findings.empty() &&
      recording.calls[recording.launches[id].call].line != recording.calls[report.launch.call].line)
    return false;
  // The trace holds only accesses that were out of bounds. A repeat keeps them all, or none.
  const analysis::TraceAllowance& allowance = state_->run.allowance;
  const Trace& trace = report.launch.trace;
  return (allowance.bad_accesses == 0 || allowance.bad_accesses >= trace.accesses.size()) &&
         (allowance.bytes.assignments > 0 || !trace.has_all_assignments);
}

Footprint Analyses::repeat_launch(LaunchId id, const analysis::LaunchReport& report) {
  analysis::RunState& run = state_->run;
  Launch& launch = run.recording.launches[id];
  launch.counters = report.launch.counters;
  launch.lines = report.launch.lines;
  launch.uses = report.launch.uses;
  launch.trace = analysis::repeat_trace(report.launch.trace, run.allowance);
  run.data_flow.launched(id, report.flow);
  std::vector<Finding> findings = report.findings;
  for (Finding& finding : findings) {
    finding.launch = id;
    finding.call = launch.call;
  }
  run.take_in(report.sites, std::move(findings));
  return report.footprint;
}

ByteSet& Analyses::set_bytes(BufferId buffer) { return state_->run.set_bytes[buffer]; }

SourceLine Analyses::store_line(BufferId buffer) const {
  const auto found = state_->run.store_lines.find(buffer);
  return found == state_->run.store_lines.end() ? SourceLine{} : found->second;
}

analysis::DataFlow& Analyses::data_flow() { return state_->run.data_flow; }

void Analyses::report(Finding finding) { state_->run.log.add(std::move(finding)); }

void Analyses::explain_free(BufferId buffer, std::string hint) {
  state_->run.log.explain_free(buffer, std::move(hint));
}

void Analyses::finish() {
  for (Finding& finding : state_->run.data_flow.finish()) report(std::move(finding));
  state_->run.recording.findings = state_->run.log.finish(state_->run.recording);
}

}  // namespace stridelab
