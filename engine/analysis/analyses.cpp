#include "analysis/analyses.hpp"

#include <utility>

#include "analysis/access_counter.hpp"
#include "analysis/address_check.hpp"
#include "analysis/fault_check.hpp"
#include "analysis/finding_log.hpp"
#include "analysis/race_check.hpp"
#include "analysis/speed_notes.hpp"
#include "analysis/tracer.hpp"
#include "analysis/unset_check.hpp"

namespace stridelab {
namespace analysis {

/// What lasts from one launch to the next.
struct RunState {
  Recording& recording;
  const Memory& memory;
  Analyses::HostNamer host_name;
  TraceAllowance allowance;
  PatternCache patterns;
  SetBytes set_bytes;
  FindingLog log;
};

void add_to_footprint(Footprint& footprint, const Touch& touch) {
  const Access& access = touch.access;
  if (access.space == Space::shared || access.space == Space::local) return;
  Footprint::Use& use = footprint.buffers[access.buffer];
  const bool reads = access.op == Op::read;
  touch.place.insert_into(reads ? use.read : access.op == Op::write ? use.written : use.atomic);
  SourceLine& line = reads ? use.read_line : use.written_line;
  if (!line.known()) line = access.line;
}

/// Hands each event of a launch to the observers that need it.
class LaunchObserver final : public Observer {
 public:
  LaunchObserver(RunState& run, LaunchId launch, bool wants_footprint)
      : run_(run),
        launch_(launch),
        wants_footprint_(wants_footprint),
        scope_(run.recording, launch),
        tracer_(run.allowance),
        counter_(scope_),
        addresses_(scope_),
        unset_(scope_, run.memory, run.set_bytes),
        races_(scope_),
        faults_(scope_, run.host_name) {}

  void block_started(std::uint64_t block, std::uint32_t slot) override {
    tracer_.block_started(slot);
    unset_.block_started(slot);
    races_.block_started(block, slot);
  }

  void block_ended(std::uint64_t /*block*/, std::uint32_t slot) override { races_.block_ended(slot); }

  void accessed(const Access& access) override {
    if (access.lanes == 0) return;
    const Site& site = scope_.site_of(access);
    Touch touch{access, site, run_.patterns.find(access, access.lanes)};
    tracer_.accessed(access);
    counter_.accessed(touch);
    addresses_.accessed(access, site);
    if (const LaneMask bad = access.outside | access.misaligned; bad != 0) {
      if (bad == access.lanes) return;
      touch.place = run_.patterns.find(access, access.lanes & ~bad);
    }
    unset_.accessed(touch);
    races_.accessed(touch);
    if (wants_footprint_) add_to_footprint(footprint_, touch);
  }

  void local_created(WarpId warp, std::uint32_t slot, LaneMask lanes, BufferId id) override {
    unset_.local_created(warp, slot, lanes, id);
  }

  void barrier_passed(std::uint64_t /*block*/, std::uint32_t slot, SourceLine line,
                      std::span<const LaneMask> lanes) override {
    tracer_.barrier_passed(slot);
    races_.barrier_passed(slot, line, lanes);
  }

  void warp_synced(WarpId warp, std::uint32_t slot, LaneMask lanes) override {
    races_.warp_synced(warp, slot, lanes);
  }

  void fenced(WarpId warp, std::uint32_t slot, LaneMask lanes, Scope scope) override {
    races_.fenced(warp, slot, lanes, scope);
  }

  void faulted(const Fault& fault) override {
    faults_.faulted(fault);
    if (std::holds_alternative<fault::BarrierMismatch>(fault.detail)) races_.barrier_mismatched();
  }

  void assigned(const Assignment& assignment) override { tracer_.assigned(assignment); }
  void finished(std::span<const LineActivity> lines) override {
    activity_.assign(lines.begin(), lines.end());
  }
  bool wants_passes() const override { return tracer_.wants_passes(); }
  bool wants_assignments() const override { return tracer_.wants_assignments(); }

  Footprint finish() {
    Launch& launch = run_.recording.launches[launch_];
    launch.trace = tracer_.finish();
    counter_.finish(activity_, launch);
    addresses_.finish();
    unset_.finish();
    races_.finish();
    faults_.finish();
    add_speed_notes(scope_, counter_.sites(), activity_);
    for (Finding& finding : scope_.take_findings()) run_.log.add(std::move(finding));
    return std::move(footprint_);
  }

 private:
  RunState& run_;
  LaunchId launch_;
  bool wants_footprint_;
  LaunchScope scope_;
  Tracer tracer_;
  AccessCounter counter_;
  AddressCheck addresses_;
  UnsetCheck unset_;
  RaceCheck races_;
  FaultCheck faults_;
  Footprint footprint_;
  std::vector<LineActivity> activity_;
};

}  // namespace analysis

struct Analyses::State {
  analysis::RunState run;
  std::optional<analysis::LaunchObserver> launch;
};

Analyses::Analyses(Recording& recording, const Memory& memory, DetailBudget budget, HostNamer host_name)
    : state_(new State{.run = {recording, memory, std::move(host_name), {.bytes = budget}}}) {}

Analyses::~Analyses() = default;

Observer& Analyses::begin_launch(LaunchId launch, bool wants_footprint) {
  return state_->launch.emplace(state_->run, launch, wants_footprint);
}

Footprint Analyses::end_launch() {
  Footprint footprint = state_->launch->finish();
  state_->launch.reset();
  return footprint;
}

ByteSet& Analyses::set_bytes(BufferId buffer) { return state_->run.set_bytes[buffer]; }

void Analyses::report(Finding finding) { state_->run.log.add(std::move(finding)); }

void Analyses::finish() { state_->run.recording.findings = state_->run.log.finish(state_->run.recording); }

}  // namespace stridelab
