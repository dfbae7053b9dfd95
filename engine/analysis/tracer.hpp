#pragma once

#include <cstdint>
#include <vector>

#include "analysis/detail_budget.hpp"
#include "device/events.hpp"
#include "device/history_recorder.hpp"

namespace stridelab::analysis {

/// What is left of a run's room for traces.
struct TraceAllowance {
  DetailBudget bytes;
  /// Accesses that are out of bounds are kept when the bytes have run out, up to this many.
  std::uint32_t bad_accesses = 4096;
  bool keeps_history = bytes.history > 0;  ///< Whether the run began with any room for it.
};

/// The trace of a launch that does as an earlier one did, which began with no room for accesses and kept no
/// assignments.
Trace repeat_trace(const Trace& earlier, TraceAllowance& allowance);

/// Keeps a launch's accesses, assignments and history, for as long as the run's allowance lasts.
class Tracer final : private HistoryRecorder {
 public:
  explicit Tracer(TraceAllowance& allowance) : allowance_(allowance) {}

  void block_started(std::uint32_t slot);
  void barrier_passed(std::uint32_t slot) { ++phases_[slot]; }
  void accessed(const Access& access) {
    if (trace_.has_all_accesses || access.outside != 0) keep(access);
  }
  void assigned(const Assignment& assignment);

  bool keeps_accesses() const { return trace_.has_all_accesses; }
  bool wants_passes() const { return trace_.has_all_accesses && allowance_.bytes.accesses > 0; }
  bool wants_assignments() const { return trace_.has_all_assignments && allowance_.bytes.assignments > 0; }
  /// Whether the budget is spent, so that only an out-of-bounds access can still be added.
  bool is_full() const { return !trace_.has_all_accesses && !trace_.has_all_assignments; }
  /// See Observer::history.
  HistoryRecorder* start_history();
  Trace finish();

 private:
  bool is_open() const override { return trace_.has_all_accesses && allowance_.bytes.history > 0; }
  std::span<const TracedAccess> accesses() const override { return trace_.accesses; }
  void add_line(WarpId warp, std::uint32_t slot, LaneMask lanes, SourceLine line,
                std::uint32_t depth) override;
  std::uint32_t add_merge(const OriginCodes& left, const OriginCodes& right, LaneMask lanes) override;
  void add_input(TracedInput input, const OriginCodes& value, const OriginCodes& address) override;
  void end_access() override { trace_.followed_accesses = trace_.accesses.size(); }

  void keep(const Access& access);
  void keep_values(const Access& access, TracedAccess& traced);
  /// Subtracts from `room` the size of a record, and of the numbers that were listed since there were
  /// `listed_before`.
  void charge(std::uint64_t& room, std::size_t record_bytes, std::size_t listed_before) const;

  TraceAllowance& allowance_;
  Trace trace_;
  std::vector<std::uint32_t> phases_;  ///< By slot.
};

}  // namespace stridelab::analysis
