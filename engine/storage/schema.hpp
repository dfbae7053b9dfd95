#pragma once

#include <array>
#include <tuple>

#include "recording/recording.hpp"

// What a saved recording holds, and in what order. To store a new field or enumerator, add it at the END of
// its list: older files then still open, with the field's default. Any other change needs a new format
// number. If the field is an index, check it in validation.cpp too.
namespace stridelab::storage {

/// A struct's stored members.
template <class T>
inline constexpr auto fields = nullptr;

/// An enum's values. A value is stored as its place in this list, so the enum itself may be reordered.
template <class T>
inline constexpr auto enumerators = nullptr;

// clang-format off
template <> inline constexpr auto enumerators<CallKind> = std::array{
    CallKind::allocate, CallKind::free, CallKind::copy, CallKind::fill, CallKind::launch, CallKind::synchronize,
    CallKind::record_event, CallKind::wait_event, CallKind::host_function, CallKind::check_error,
    CallKind::input, CallKind::result, CallKind::verdict, CallKind::other, CallKind::library};
template <> inline constexpr auto enumerators<Encoding> = std::array{
    Encoding::opaque, Encoding::signed_int, Encoding::unsigned_int, Encoding::floating, Encoding::bfloat,
    Encoding::boolean, Encoding::pointer};
template <> inline constexpr auto enumerators<Ending> = std::array{
    Ending::exited, Ending::crashed, Ending::stopped, Ending::cancelled};
template <> inline constexpr auto enumerators<FindingKind> = std::array{
    FindingKind::out_of_bounds, FindingKind::misaligned_access, FindingKind::uninitialized_read,
    FindingKind::race, FindingKind::barrier_divergence, FindingKind::bad_warp_mask,
    FindingKind::host_pointer_on_device, FindingKind::device_pointer_on_host, FindingKind::bad_copy,
    FindingKind::bad_launch, FindingKind::use_after_free, FindingKind::bad_free, FindingKind::missing_sync,
    FindingKind::timeout, FindingKind::api_error, FindingKind::assertion, FindingKind::crash,
    FindingKind::unsupported, FindingKind::leak, FindingKind::uncoalesced, FindingKind::bank_conflict,
    FindingKind::divergence, FindingKind::same_value_race, FindingKind::outdated, FindingKind::simulated_time,
    FindingKind::incomplete_output, FindingKind::unused_data, FindingKind::shared_alias, FindingKind::bad_printf,
    FindingKind::needs_flag};
template <> inline constexpr auto enumerators<Fragment::Role> = std::array{
    Fragment::Role::a, Fragment::Role::b, Fragment::Role::accumulator, Fragment::Role::tiles};
template <> inline constexpr auto enumerators<History> = std::array{History::none, History::partial, History::whole};
template <> inline constexpr auto enumerators<KernelStream> = std::array{
    KernelStream::block, KernelStream::thread, KernelStream::named, KernelStream::fire_and_forget,
    KernelStream::tail};
template <> inline constexpr auto enumerators<OccupancyLimit> = std::array{
    OccupancyLimit::warps, OccupancyLimit::blocks, OccupancyLimit::registers, OccupancyLimit::shared_memory};
template <> inline constexpr auto enumerators<Resource> = std::array{
    Resource::launch_overhead, Resource::block_starts, Resource::issue_slots, Resource::arithmetic,
    Resource::l1_and_shared, Resource::l2, Resource::device_memory, Resource::latency, Resource::atomics,
    Resource::bus};
template <> inline constexpr auto enumerators<Op> = std::array{Op::read, Op::write, Op::atomic};
template <> inline constexpr auto enumerators<Severity> = std::array{
    Severity::error, Severity::warning, Severity::note};
template <> inline constexpr auto enumerators<Space> = std::array{
    Space::host, Space::pinned, Space::managed, Space::global, Space::constant, Space::texture, Space::shared,
    Space::local};

template <> inline constexpr auto fields<Buffer> = std::tuple{
    &Buffer::name, &Buffer::space, &Buffer::type, &Buffer::bytes, &Buffer::shape, &Buffer::pitch,
    &Buffer::address, &Buffer::line, &Buffer::allocated_by, &Buffer::freed_by, &Buffer::in_library};
template <> inline constexpr auto fields<BufferUse> = std::tuple{
    &BufferUse::buffer, &BufferUse::reads, &BufferUse::writes, &BufferUse::atomics, &BufferUse::outside};
template <> inline constexpr auto fields<ByteRange> = std::tuple{&ByteRange::begin, &ByteRange::end};
template <> inline constexpr auto fields<Call> = std::tuple{
    &Call::kind, &Call::function, &Call::line, &Call::error, &Call::source, &Call::target, &Call::bytes,
    &Call::launch, &Call::stream, &Call::blocks_host, &Call::follows, &Call::timing, &Call::estimate,
    &Call::host_values, &Call::origin};
template <> inline constexpr auto fields<CallOrigin> = std::tuple{
    &CallOrigin::launch, &CallOrigin::thread, &CallOrigin::stream};
template <> inline constexpr auto fields<CardSummary> = std::tuple{
    &CardSummary::name, &CardSummary::title, &CardSummary::is_calibrated, &CardSummary::multiprocessors,
    &CardSummary::peak_flops, &CardSummary::memory_bandwidth};
template <> inline constexpr auto fields<EstimatedSpan> = std::tuple{
    &EstimatedSpan::issued_ms, &EstimatedSpan::start_ms, &EstimatedSpan::end_ms};
template <> inline constexpr auto fields<Counters> = std::tuple{
    &Counters::global_load_requests, &Counters::global_load_sectors, &Counters::global_store_requests,
    &Counters::global_store_sectors, &Counters::global_atomic_requests, &Counters::global_atomic_lanes,
    &Counters::shared_load_requests, &Counters::shared_load_wavefronts, &Counters::shared_load_bank_conflicts,
    &Counters::shared_store_requests, &Counters::shared_store_wavefronts,
    &Counters::shared_store_bank_conflicts, &Counters::shared_atomic_requests, &Counters::warp_steps,
    &Counters::active_lanes};
template <> inline constexpr auto fields<Dim3> = std::tuple{&Dim3::x, &Dim3::y, &Dim3::z};
template <> inline constexpr auto fields<ElementType> = std::tuple{
    &ElementType::name, &ElementType::size, &ElementType::encoding};
template <> inline constexpr auto fields<Finding> = std::tuple{
    &Finding::kind, &Finding::severity, &Finding::title, &Finding::what, &Finding::why, &Finding::hint,
    &Finding::line, &Finding::related_lines, &Finding::call, &Finding::launch, &Finding::buffer,
    &Finding::related_buffers, &Finding::index, &Finding::thread, &Finding::other_thread, &Finding::count};
template <> inline constexpr auto fields<HandedResult> = std::tuple{
    &HandedResult::name, &HandedResult::call, &HandedResult::type, &HandedResult::bytes};
template <> inline constexpr auto fields<HostValue> = std::tuple{&HostValue::variable, &HostValue::bits};
template <> inline constexpr auto fields<LaneSeries> = std::tuple{
    &LaneSeries::base, &LaneSeries::stride, &LaneSeries::listed};
template <> inline constexpr auto fields<Launch> = std::tuple{
    &Launch::kernel, &Launch::call, &Launch::grid, &Launch::block, &Launch::dynamic_shared_bytes,
    &Launch::in_library, &Launch::overridden, &Launch::arguments, &Launch::counters, &Launch::lines,
    &Launch::uses, &Launch::trace, &Launch::hardware, &Launch::estimate};
template <> inline constexpr auto fields<LaunchEstimate> = std::tuple{
    &LaunchEstimate::ms, &LaunchEstimate::limit, &LaunchEstimate::alone_ms, &LaunchEstimate::flops,
    &LaunchEstimate::requested_bytes, &LaunchEstimate::device_memory_bytes, &LaunchEstimate::occupancy,
    &LaunchEstimate::advice, &LaunchEstimate::tensor_peak_flops};
template <> inline constexpr auto fields<LaunchOccupancy> = std::tuple{
    &LaunchOccupancy::registers_per_thread, &LaunchOccupancy::shared_bytes_per_block,
    &LaunchOccupancy::blocks_per_multiprocessor, &LaunchOccupancy::most_warps_per_multiprocessor,
    &LaunchOccupancy::limit};
template <> inline constexpr auto fields<LibraryCall> = std::tuple{
    &LibraryCall::call, &LibraryCall::formula, &LibraryCall::operands, &LibraryCall::estimate};
template <> inline constexpr auto fields<LibraryOperand> = std::tuple{
    &LibraryOperand::name, &LibraryOperand::buffer, &LibraryOperand::offset, &LibraryOperand::type,
    &LibraryOperand::rows, &LibraryOperand::columns, &LibraryOperand::row_step, &LibraryOperand::column_step,
    &LibraryOperand::step_name, &LibraryOperand::batch, &LibraryOperand::is_matrix,
    &LibraryOperand::is_transposed, &LibraryOperand::is_read, &LibraryOperand::is_written};
template <> inline constexpr auto fields<SpeedAdvice> = std::tuple{
    &SpeedAdvice::line, &SpeedAdvice::text, &SpeedAdvice::improved_ms};
template <> inline constexpr auto fields<BlockRun> = std::tuple{
    &BlockRun::block, &BlockRun::multiprocessor, &BlockRun::start_ns, &BlockRun::end_ns};
template <> inline constexpr auto fields<HardwareRun> = std::tuple{
    &HardwareRun::multiprocessors, &HardwareRun::blocks, &HardwareRun::checked_ms, &HardwareRun::timing,
    &HardwareRun::why_untimed, &HardwareRun::registers, &HardwareRun::blocks_per_multiprocessor,
    &HardwareRun::occupancy, &HardwareRun::shared_bytes, &HardwareRun::limits};
template <> inline constexpr auto fields<MultiprocessorLimits> = std::tuple{
    &MultiprocessorLimits::threads, &MultiprocessorLimits::blocks, &MultiprocessorLimits::registers,
    &MultiprocessorLimits::shared_bytes};
template <> inline constexpr auto fields<MeasuredTime> = std::tuple{
    &MeasuredTime::median_ms, &MeasuredTime::fastest_ms, &MeasuredTime::slowest_ms, &MeasuredTime::repeats,
    &MeasuredTime::bytes, &MeasuredTime::peak_gb_per_s};
template <> inline constexpr auto fields<LineCounters> = std::tuple{&LineCounters::line, &LineCounters::counters};
template <> inline constexpr auto fields<Parameter> = std::tuple{
    &Parameter::name, &Parameter::value, &Parameter::fallback};
template <> inline constexpr auto fields<Place> = std::tuple{&Place::buffer, &Place::offset};
template <> inline constexpr auto fields<Recording> = std::tuple{
    &Recording::sources, &Recording::device, &Recording::optimized, &Recording::seed, &Recording::parameters,
    &Recording::buffers, &Recording::variables, &Recording::calls, &Recording::launches, &Recording::snapshots,
    &Recording::has_all_snapshots, &Recording::findings, &Recording::results, &Recording::verdict,
    &Recording::ending, &Recording::exit_code, &Recording::output, &Recording::has_all_output,
    &Recording::build_command, &Recording::compiler_warnings, &Recording::lesson_problem, &Recording::card,
    &Recording::host_variables, &Recording::library_calls};
template <> inline constexpr auto fields<Snapshot> = std::tuple{
    &Snapshot::buffer, &Snapshot::after, &Snapshot::bytes, &Snapshot::set};
template <> inline constexpr auto fields<SourceFile> = std::tuple{&SourceFile::path, &SourceFile::text};
template <> inline constexpr auto fields<SourceLine> = std::tuple{&SourceLine::file, &SourceLine::line};
template <> inline constexpr auto fields<ThreadId> = std::tuple{&ThreadId::block, &ThreadId::thread};
template <> inline constexpr auto fields<Fragment> = std::tuple{
    &Fragment::role, &Fragment::element_bits, &Fragment::is_transposed, &Fragment::rows, &Fragment::columns};
template <> inline constexpr auto fields<FragmentPart> = std::tuple{
    &FragmentPart::fragment, &FragmentPart::is_column_major, &FragmentPart::first_element, &FragmentPart::elements};
template <> inline constexpr auto fields<Trace> = std::tuple{
    &Trace::accesses, &Trace::assignments, &Trace::listed_numbers, &Trace::value_bytes,
    &Trace::has_all_accesses, &Trace::has_all_values, &Trace::has_all_assignments, &Trace::lines,
    &Trace::merges, &Trace::inputs, &Trace::history, &Trace::followed_accesses, &Trace::fragments};
template <> inline constexpr auto fields<TracedFragment> = std::tuple{&TracedFragment::access, &TracedFragment::part};
template <> inline constexpr auto fields<TracedAccess> = std::tuple{
    &TracedAccess::warp, &TracedAccess::line, &TracedAccess::buffer, &TracedAccess::lanes,
    &TracedAccess::outside, &TracedAccess::phase, &TracedAccess::values, &TracedAccess::width,
    &TracedAccess::op, &TracedAccess::offsets, &TracedAccess::passes};
template <> inline constexpr auto fields<TracedAssignment> = std::tuple{
    &TracedAssignment::warp, &TracedAssignment::line, &TracedAssignment::variable, &TracedAssignment::lanes,
    &TracedAssignment::phase, &TracedAssignment::position, &TracedAssignment::values};
template <> inline constexpr auto fields<TracedInput> = std::tuple{
    &TracedInput::access, &TracedInput::first_byte, &TracedInput::bytes, &TracedInput::value, &TracedInput::address};
template <> inline constexpr auto fields<TracedLine> = std::tuple{
    &TracedLine::warp, &TracedLine::line, &TracedLine::lanes, &TracedLine::phase, &TracedLine::depth,
    &TracedLine::accesses, &TracedLine::assignments};
template <> inline constexpr auto fields<TracedMerge> = std::tuple{&TracedMerge::left, &TracedMerge::right};
template <> inline constexpr auto fields<Variable> = std::tuple{
    &Variable::name, &Variable::function, &Variable::type, &Variable::line, &Variable::last_line};
template <> inline constexpr auto fields<WarpId> = std::tuple{&WarpId::block, &WarpId::warp};
// clang-format on

}  // namespace stridelab::storage
