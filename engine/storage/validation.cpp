#include "storage/validation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "storage/codec.hpp"

namespace stridelab::storage {
namespace {

// More than any machine has, and small enough that sums of a few sizes cannot overflow.
constexpr std::uint64_t most_buffer_bytes = std::uint64_t{1} << 48;
constexpr std::uint32_t most_threads = 1024;
constexpr std::uint32_t most_multiprocessors = 4096;
constexpr std::uint32_t most_streams = 1U << 20;

void require(bool condition, const char* otherwise) {
  if (!condition) throw Damaged(otherwise);
}

bool is_legal(Dim3 shape, Dim3 most) {
  return shape.count() != 0 && shape.x <= most.x && shape.y <= most.y && shape.z <= most.z;
}

bool has_legal_shape(const Launch& launch) {
  return is_legal(launch.grid, {0x7FFF'FFFF, 65535, 65535}) && is_legal(launch.block, {1024, 1024, 64}) &&
         launch.block.count() <= most_threads;
}

void check_type(const ElementType& type) { require(type.size != 0, "a type has no size"); }

void check_thread(ThreadId thread, const Launch& launch) {
  require(
      has_legal_shape(launch) && thread.block < launch.grid.count() && thread.thread < launch.block.count(),
      "a thread is not in its launch");
}

void check_lanes(WarpId warp, LaneMask lanes, const Launch& launch) {
  require(lanes != 0 && warp.warp < most_threads / warp_size, "a warp is not in its launch");
  check_thread(warp.thread(std::bit_width(lanes) - 1), launch);
}

void check_series(const LaneSeries& series, const Trace& trace) {
  const std::size_t size = trace.listed_numbers.size();
  const auto start = static_cast<std::uint64_t>(series.base);
  require(!series.listed || (start <= size && size - start >= warp_size), "a list of numbers is missing");
}

void check_hardware(const HardwareRun& run, const Launch& launch) {
  require(run.multiprocessors <= most_multiprocessors, "a GPU is impossibly large");
  require(std::ranges::is_sorted(run.blocks, {}, &BlockRun::block), "its blocks are out of order");
  for (const BlockRun& block : run.blocks) {
    check_thread({block.block, 0}, launch);
    // A GPU may leave gaps in its numbering, so the count is no bound.
    require(block.multiprocessor < most_multiprocessors, "a GPU is impossibly large");
  }
}

/// Views scale their axes by these figures, so each must be a number, and far from overflowing.
void check_amounts(std::initializer_list<double> amounts) {
  constexpr double most = 1e24;
  for (const double amount : amounts) require(amount >= 0 && amount <= most, "an estimate is out of range");
}

void check_card(const CardSummary& card) {
  require(card.multiprocessors <= most_multiprocessors, "a GPU is impossibly large");
  check_amounts({card.peak_flops, card.memory_bandwidth});
  require(card.name.empty() || (card.multiprocessors > 0 && card.peak_flops > 0 && card.memory_bandwidth > 0),
          "its card has no speed");
}

void check_span(const EstimatedSpan& span) {
  check_amounts({span.issued_ms, span.start_ms, span.end_ms, span.end_ms - span.start_ms});
}

void check_estimate(const LaunchEstimate& estimate) {
  constexpr std::uint32_t most_resident = 1024;
  check_amounts({estimate.ms, estimate.flops, estimate.requested_bytes, estimate.device_memory_bytes,
                 estimate.advice.improved_ms.value_or(0), estimate.tensor_peak_flops});
  for (const double ms : estimate.alone_ms) check_amounts({ms});
  require(estimate.occupancy.blocks_per_multiprocessor <= most_resident &&
              estimate.occupancy.most_warps_per_multiprocessor <= most_resident,
          "a GPU is impossibly large");
}

void check_operand(const LibraryOperand& operand) {
  check_type(operand.type);
  const auto size = [](auto number) { return std::abs(static_cast<double>(number)); };
  const double elements =
      size(operand.rows) * size(operand.row_step) + size(operand.columns) * size(operand.column_step);
  const double most = size(most_buffer_bytes);
  require(operand.rows > 0 && operand.columns > 0 && size(operand.rows) <= most &&
              size(operand.columns) <= most && size(operand.offset) + elements * operand.type.size <= most,
          "a matrix has an impossible shape");
}

class Validator {
 public:
  explicit Validator(const Recording& recording) : recording_(recording) {}

  void check_all() const {
    require(!recording_.sources.empty(), "it has no source file");
    check_card(recording_.card);
    for (const Buffer& buffer : recording_.buffers) check(buffer);
    for (const Variable& variable : recording_.variables) check(variable);
    for (const Variable& variable : recording_.host_variables) check(variable);
    for (CallId id = 0; id < recording_.calls.size(); ++id) check(recording_.calls[id], id);
    for (LaunchId id = 0; id < recording_.launches.size(); ++id) check(recording_.launches[id], id);
    require(std::ranges::is_sorted(recording_.launches, {}, &Launch::call), "its launches are out of order");
    for (const LibraryCall& work : recording_.library_calls) check(work);
    require(std::ranges::is_sorted(recording_.library_calls, {}, &LibraryCall::call),
            "its library calls are out of order");
    for (const Snapshot& snapshot : recording_.snapshots) check(snapshot);
    require(std::ranges::is_sorted(recording_.snapshots, {}, &Snapshot::after),
            "its values are out of order");
    for (const Finding& finding : recording_.findings) check(finding);
    for (const HandedResult& result : recording_.results) {
      check_call(result.call);
      check_type(result.type);
    }
  }

 private:
  void check_buffer(std::optional<BufferId> id) const {
    require(!id || *id < recording_.buffers.size(), "it names a buffer that it does not hold");
  }
  void check_call(std::optional<CallId> id) const {
    require(!id || *id < recording_.calls.size(), "it names a call that it does not hold");
  }
  void check_launch(std::optional<LaunchId> id) const {
    require(!id || *id < recording_.launches.size(), "it names a launch that it does not hold");
  }
  void check(SourceLine line) const {
    require(line.file < recording_.sources.size(), "it names a source file that it does not hold");
  }

  void check(const Variable& variable) const {
    check_type(variable.type);
    check(variable.line);
  }

  void check(const Buffer& buffer) const {
    check_type(buffer.type);
    check(buffer.line);
    check_call(buffer.allocated_by);
    check_call(buffer.freed_by);
    require(buffer.bytes <= most_buffer_bytes && buffer.pitch <= most_buffer_bytes,
            "a buffer is impossibly large");
    std::uint64_t room = most_buffer_bytes;
    for (const std::uint64_t extent : buffer.shape) {
      require(extent <= room, "a buffer has an impossible shape");
      room /= std::max<std::uint64_t>(extent, 1);
    }
  }

  void check(const Call& call, CallId id) const {
    check(call.line);
    for (const auto& place : {call.source, call.target}) {
      if (place) check_buffer(place->buffer);
    }
    check_launch(call.launch);
    require(!call.launch || recording_.launches[*call.launch].call == id, "a call and its launch disagree");
    if (call.estimate) check_span(*call.estimate);
    require(call.stream < most_streams, "a stream's number is too large");
    for (const CallId earlier : call.follows) require(earlier < id, "a call follows a later one");
    for (const HostValue& value : call.host_values)
      require(value.variable < recording_.host_variables.size(), "it names a variable that it does not hold");
    if (call.origin) check(*call.origin, id);
  }

  void check(const CallOrigin& origin, CallId id) const {
    check_launch(origin.launch);
    const Launch& parent = recording_.launches[origin.launch];
    require(parent.call < id, "a call comes before the launch that made it");
    require(origin.thread.block < parent.grid.count() && origin.thread.thread < parent.block.count(),
            "it names a thread that its launch does not have");
  }

  void check(const Launch& launch, LaunchId id) const {
    check_call(launch.call);
    const Call& call = recording_.calls[launch.call];
    require(call.launch == id, "a call and its launch disagree");
    require(!call.succeeded() || has_legal_shape(launch), "a launch has an impossible shape");
    if (launch.hardware) check_hardware(*launch.hardware, launch);
    if (launch.estimate) {
      require(!recording_.card.name.empty(), "an estimate has no card");
      check_estimate(*launch.estimate);
      check(launch.estimate->advice.line);
    }
    for (const BufferId buffer : launch.arguments) check_buffer(buffer);
    for (const BufferUse& use : launch.uses) check_buffer(use.buffer);
    for (const LineCounters& counted : launch.lines) check(counted.line);
    for (const TracedAccess& access : launch.trace.accesses) check(access, launch);
    check_fragments(launch.trace);
    for (const TracedAssignment& assignment : launch.trace.assignments) {
      check(assignment.line);
      check_lanes(assignment.warp, assignment.lanes, launch);
      check_series(assignment.values, launch.trace);
      require(assignment.variable < recording_.variables.size(), "it names a variable that it does not hold");
      require(assignment.position <= launch.trace.accesses.size(),
              "it names an access that it does not hold");
    }
    check_history(launch);
  }

  void check_fragments(const Trace& trace) const {
    for (const auto& [access, part] : trace.fragments) {
      require(access < trace.accesses.size(), "it names an access that it does not hold");
      require(part.fragment.is_well_formed() &&
                  std::uint32_t{part.first_element} + part.elements <= part.fragment.elements(),
              "a fragment of a matrix makes no sense");
    }
    require(std::ranges::is_sorted(trace.fragments, {}, &TracedFragment::access),
            "its accesses are out of order");
  }

  /// The origins are not checked here. Only the lanes that are referred to have any, so their reader checks
  /// each one as it follows it.
  void check_history(const Launch& launch) const {
    const Trace& trace = launch.trace;
    for (const TracedLine& line : trace.lines) {
      check(line.line);
      check_lanes(line.warp, line.lanes, launch);
      require(line.accesses <= trace.accesses.size() && line.assignments <= trace.assignments.size(),
              "a line lies past the end of its trace");
    }
    for (const TracedMerge& merge : trace.merges) {
      check_series(merge.left, trace);
      check_series(merge.right, trace);
    }
    for (const TracedInput& input : trace.inputs) {
      require(input.access < trace.accesses.size(), "it names an access that it does not hold");
      check_series(input.value, trace);
      check_series(input.address, trace);
    }
    require(std::ranges::is_sorted(trace.inputs, {}, &TracedInput::access), "its accesses are out of order");
  }

  void check(const TracedAccess& access, const Launch& launch) const {
    const Trace& trace = launch.trace;
    check(access.line);
    check_buffer(access.buffer);
    check_lanes(access.warp, access.lanes, launch);
    check_series(access.offsets, trace);
    check_series(access.passes, trace);
    require(access.width != 0 && (access.outside & ~access.lanes) == 0, "an access makes no sense");
    require(access.values == TracedAccess::no_values ||
                (std::uint64_t{access.values} + access.width) * warp_size <= trace.value_bytes.size(),
            "an access's values are missing");

    const std::uint64_t bytes = recording_.buffers[access.buffer].bytes;
    for_each_lane(access.lanes, [&](std::uint32_t lane) {
      const auto offset = static_cast<std::uint64_t>(trace.at(access.offsets, lane));
      require(has_lane(access.outside, lane) || (offset <= bytes && bytes - offset >= access.width),
              "an access misses its buffer, and is not marked so");
      require(std::in_range<std::uint32_t>(trace.at(access.passes, lane)), "a loop's pass is out of range");
    });
  }

  void check(const LibraryCall& work) const {
    check_call(work.call);
    const Call& call = recording_.calls[work.call];
    require(call.kind == CallKind::library && !call.launch, "a call and its library's work disagree");
    for (const LibraryOperand& operand : work.operands) {
      check_buffer(operand.buffer);
      check_operand(operand);
    }
    if (!work.estimate) return;
    require(!recording_.card.name.empty(), "an estimate has no card");
    check_estimate(*work.estimate);
    check(work.estimate->advice.line);
  }

  void check(const Snapshot& snapshot) const {
    check_buffer(snapshot.buffer);
    check_call(snapshot.after);
    require(snapshot.bytes.size() <= recording_.buffers[snapshot.buffer].bytes, "a buffer holds too much");
  }

  void check(const Finding& finding) const {
    check(finding.line);
    for (const SourceLine line : finding.related_lines) check(line);
    check_call(finding.call);
    check_launch(finding.launch);
    check_buffer(finding.buffer);
    for (const BufferId buffer : finding.related_buffers) check_buffer(buffer);
    for (const auto& thread : {finding.thread, finding.other_thread}) {
      if (!thread) continue;
      require(finding.launch.has_value(), "a thread is not in any launch");
      check_thread(*thread, recording_.launches[*finding.launch]);
    }
  }

  const Recording& recording_;
};

}  // namespace

void validate(const Recording& recording) { Validator(recording).check_all(); }

}  // namespace stridelab::storage
