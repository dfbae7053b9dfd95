#include "analysis/tracer.hpp"

#include <algorithm>
#include <utility>

#include "analysis/launch_scope.hpp"

namespace stridelab::analysis {
namespace {

LaneSeries pack_passes(Trace& trace, const PerLane<std::uint32_t>& passes, LaneMask lanes) {
  std::uint32_t differences = 0;
  for (const std::uint32_t pass : passes) differences |= pass ^ passes[0];
  if (differences == 0) return {.base = passes[0]};
  PerLane<std::int64_t> wide;
  std::ranges::copy(passes, wide.begin());
  return trace.pack(wide, lanes);
}

/// In a block that is 16 or 8 threads wide, an index is evenly spaced along each row of a warp but not along
/// the whole. A record for each row then takes far less room than a list. Returns whether it added those.
bool add_by_rows(Trace& trace, const TracedAssignment& whole, const PerLane<std::int64_t>& values) {
  const auto step_to = [&](std::size_t lane) {
    return static_cast<std::uint64_t>(values[lane]) - values[lane - 1];
  };
  if (step_to(2) != step_to(3)) return false;
  const std::size_t records = trace.assignments.size();
  const std::size_t listed = trace.listed_numbers.size();
  for (const std::uint32_t width : {16, 8}) {
    for (std::uint32_t start = 0; start < warp_size && trace.listed_numbers.size() == listed;
         start += width) {
      TracedAssignment row = whole;
      row.lanes &= ((1U << width) - 1) << start;
      if (row.lanes == 0) continue;
      row.values = trace.pack(values, row.lanes);
      trace.assignments.push_back(row);
    }
    if (trace.listed_numbers.size() == listed) return true;
    trace.assignments.resize(records);
    trace.listed_numbers.resize(listed);
  }
  return false;
}

}  // namespace

Trace repeat_trace(const Trace& earlier, TraceAllowance& allowance) {
  if (allowance.bad_accesses > 0) {
    allowance.bad_accesses -= earlier.accesses.size();
    return earlier;
  }
  return {.has_all_accesses = earlier.has_all_accesses,
          .has_all_values = earlier.has_all_values,
          .has_all_assignments = earlier.has_all_assignments,
          .history = earlier.history};
}

void Tracer::block_started(std::uint32_t slot) {
  grown_to(phases_, slot) = 0;
  // The device will report no assignments for this block, so the trace must be marked as incomplete here.
  if (!wants_assignments()) trace_.has_all_assignments = false;
}

void Tracer::charge(std::uint64_t& room, std::size_t record_bytes, std::size_t listed_before) const {
  const std::size_t listed = trace_.listed_numbers.size() - listed_before;
  room -= std::min<std::uint64_t>(room, record_bytes + listed * sizeof(std::int64_t));
}

void Tracer::keep(const Access& access) {
  if (allowance_.bytes.accesses == 0) {
    trace_.has_all_accesses = false;
    trace_.has_all_values = false;
    if (access.outside == 0 || allowance_.bad_accesses == 0) return;
    --allowance_.bad_accesses;
  }
  const std::size_t listed_before = trace_.listed_numbers.size();
  TracedAccess& traced = trace_.accesses.emplace_back(TracedAccess{.warp = access.warp,
                                                                   .line = access.line,
                                                                   .buffer = access.buffer,
                                                                   .lanes = access.lanes,
                                                                   .outside = access.outside,
                                                                   .phase = phases_[access.slot],
                                                                   .width = access.width,
                                                                   .op = access.op});
  if (access.evenly_spaced && std::in_range<std::int32_t>(access.stride)) {
    traced.offsets = {.base = access.base, .stride = static_cast<std::int32_t>(access.stride)};
  } else {
    traced.offsets = trace_.pack(*access.offsets, access.lanes);
  }
  if (access.passes != nullptr) traced.passes = pack_passes(trace_, *access.passes, access.lanes);
  keep_values(access, traced);
  std::size_t bytes = sizeof traced;
  if (access.fragment != nullptr) {
    trace_.fragments.push_back({static_cast<std::uint32_t>(trace_.accesses.size() - 1), *access.fragment});
    bytes += sizeof(TracedFragment);
  }
  charge(allowance_.bytes.accesses, bytes, listed_before);
}

void Tracer::keep_values(const Access& access, TracedAccess& traced) {
  const std::uint64_t bytes = std::uint64_t{access.width} * warp_size;
  if (access.values == nullptr || allowance_.bytes.values < bytes) trace_.has_all_values = false;
  if (!trace_.has_all_values) return;
  traced.values = trace_.keep_values(access.values, access.width);
  allowance_.bytes.values -= bytes;
}

void Tracer::assigned(const Assignment& assignment) {
  if (!wants_assignments()) {
    trace_.has_all_assignments = false;
    return;
  }
  const std::size_t listed_before = trace_.listed_numbers.size();
  const std::size_t first = trace_.assignments.size();
  const TracedAssignment whole{.warp = assignment.warp,
                               .line = assignment.line,
                               .variable = assignment.variable,
                               .lanes = assignment.lanes,
                               .phase = phases_[assignment.slot],
                               .position = static_cast<std::uint32_t>(trace_.accesses.size()),
                               .values = trace_.pack(*assignment.values, assignment.lanes)};
  if (whole.values.listed && add_by_rows(trace_, whole, *assignment.values)) {
    trace_.listed_numbers.resize(listed_before);
  } else {
    trace_.assignments.push_back(whole);
  }
  charge(allowance_.bytes.assignments, (trace_.assignments.size() - first) * sizeof whole, listed_before);
}

HistoryRecorder* Tracer::start_history() {
  if (!allowance_.keeps_history) return nullptr;
  const bool has_room = is_open() && allowance_.bytes.accesses > 0;
  trace_.history = has_room ? History::whole : History::partial;
  return has_room ? this : nullptr;
}

void Tracer::add_line(WarpId warp, std::uint32_t slot, LaneMask lanes, SourceLine line, std::uint32_t depth) {
  trace_.lines.push_back({.warp = warp,
                          .line = line,
                          .lanes = lanes,
                          .phase = phases_[slot],
                          .depth = depth,
                          .accesses = static_cast<std::uint32_t>(trace_.accesses.size()),
                          .assignments = static_cast<std::uint32_t>(trace_.assignments.size())});
  charge(allowance_.bytes.history, sizeof(TracedLine), trace_.listed_numbers.size());
}

std::uint32_t Tracer::add_merge(const OriginCodes& left, const OriginCodes& right, LaneMask lanes) {
  const std::size_t listed_before = trace_.listed_numbers.size();
  trace_.merges.push_back({trace_.pack(left, lanes), trace_.pack(right, lanes)});
  charge(allowance_.bytes.history, sizeof(TracedMerge), listed_before);
  return trace_.merges.size() - 1;
}

void Tracer::add_input(TracedInput input, const OriginCodes& value, const OriginCodes& address) {
  const std::size_t listed_before = trace_.listed_numbers.size();
  const LaneMask lanes = trace_.accesses[input.access].lanes;
  input.value = trace_.pack(value, lanes);
  input.address = trace_.pack(address, lanes);
  trace_.inputs.push_back(input);
  charge(allowance_.bytes.history, sizeof input, listed_before);
}

Trace Tracer::finish() {
  if (trace_.history == History::whole && !is_open()) trace_.history = History::partial;
  return std::move(trace_);
}

}  // namespace stridelab::analysis
