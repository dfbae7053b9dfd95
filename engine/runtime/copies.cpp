#include "runtime/copies.hpp"

#include <cstring>

#include "analysis/poison.hpp"
#include "runtime/allocations.hpp"
#include "runtime/copy_findings.hpp"
#include "runtime/enumerations.hpp"
#include "runtime/host_accesses.hpp"
#include "support/words.hpp"

namespace stridelab::runtime {
namespace {

/// One side of a copy, once it is known what it points into.
struct Side {
  std::string_view role;
  Rows rows;
  Place place;
  const Allocation* allocation = nullptr;  ///< Null for ordinary host memory.
  std::uint64_t room = UINT64_MAX;         ///< Bytes from the address to the end, if that is known.

  bool is_pageable() const { return allocation == nullptr; }
  bool is_registered() const { return allocation != nullptr && !is_device_address(rows.address); }
  bool is_device_only() const { return allocation != nullptr && !is_host_visible(allocation->space); }
};

[[noreturn]] void refuse(Finding finding) { throw ApiError{cudaErrorInvalidValue, std::move(finding)}; }

bool is_empty(Extent extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

void check_pitch(std::string_view role, Rows rows, Extent extent, cudaError_t error) {
  // A single row needs no pitch, but a copy that gives one must give one that fits.
  const bool is_one_copied_row = extent.height == 1 && rows.pitch != 0 && error == cudaErrorInvalidPitchValue;
  if ((extent.height > 1 || is_one_copied_row) && extent.width > rows.pitch) {
    if (is_one_copied_row) error = cudaErrorInvalidValue;
    throw ApiError{
        error, Finding{.kind = FindingKind::bad_copy,
                       .title = fmt::format("The rows are wider than the {}'s pitch", role),
                       .what = fmt::format("Each row is {} wide, but the {}'s rows are said to be {} apart.",
                                           counted(extent.width, "byte"), role, counted(rows.pitch, "byte")),
                       .why = "CUDA returns an error and does nothing.",
                       .hint = "Widths and pitches are both in bytes, and each side has its own pitch."}};
  }
  if (extent.depth > 1 && rows.slice_pitch < reach(rows, {extent.width, extent.height, 1})) {
    fail(cudaErrorInvalidValue,
         fmt::format("The slices of its {} have fewer rows than it was asked for.", role));
  }
}

/// Finds what one side of a copy points into. Returns nothing if the address has no memory behind it.
std::optional<Side> resolve(Runtime& runtime, std::string_view role, Rows rows, Extent extent) {
  Side side{.role = role, .rows = rows};
  if (is_device_address(rows.address) ||
      runtime.memory.holding(rows.address, reach(rows, extent)) != nullptr) {
    side.allocation = runtime.memory.nearest(rows.address);
    if (side.allocation == nullptr) return std::nullopt;
    runtime.names.improve(*side.allocation, runtime.caller.stack);
    side.place = {side.allocation->buffer, rows.address - side.allocation->address};
    side.room = side.allocation->size - std::min(side.allocation->size, side.place.offset);
    return side;
  }
  if (!is_in_frames(rows.address, runtime.caller.stack)) {
    if (!runtime.host.read<char>(rows.address)) return std::nullopt;
    report_if_freed(
        runtime, rows.address,
        fmt::format("{} {}", runtime.caller.call.function, role == "source" ? "reads" : "writes"));
  }
  const HostArray array = runtime.names.host_array(rows.address, reach(rows, extent), runtime.caller.stack);
  side.place = {runtime.names.declare(array), rows.address - array.buffer.address};
  if (array.sized) side.room = array.buffer.bytes - side.place.offset;
  return side;
}

void check_alive(const Runtime& runtime, const Side& side) {
  if (side.allocation == nullptr || !side.allocation->freed()) return;
  const Call& call = runtime.caller.call;
  Finding finding =
      use_after_free(runtime, *side.allocation,
                     fmt::format("{} {}", call.function, side.role == "source" ? "reads" : "writes"));
  if (call.target) finding.related_buffers = {call.target->buffer};
  refuse(std::move(finding));
}

void check_not_kernel_heap(const Runtime& runtime, const Side& side) {
  if (side.allocation == nullptr || !runtime.accounts.kernel_heap.contains(side.place.buffer)) return;
  refuse(
      {.kind = FindingKind::bad_copy,
       .title = "A copy cannot use memory that a kernel allocated",
       .what = fmt::format("The {} of {} came from malloc or new in a kernel.", side.role,
                           runtime.caller.call.function),
       .why = "Only kernels can reach that heap, so CUDA returns cudaErrorInvalidValue and copies nothing.",
       .hint = "Have a kernel copy the values to or from a buffer that came from cudaMalloc.",
       .related_lines = {runtime.memory.buffer(side.place.buffer).line},
       .buffer = side.place.buffer});
}

/// Says what the host waits for in a copy, by CUDA's rules for the synchronisation of its calls.
void set_host_wait(const Side& to, const Side& from, int kind, Timing timing, Work& work) {
  const auto is_on_host = [&](const Side& side) {
    if (side.is_pageable() || side.allocation->space == Space::pinned) return true;
    return side.allocation->space == Space::managed && kind == cudaMemcpyHostToHost;
  };
  if (to.is_pageable() || (is_on_host(to) && is_on_host(from))) {
    work.host_waits = true;
  } else if (timing == Timing::synchronous && from.is_pageable() && to.is_device_only()) {
    // The call returns once the data is in the driver's staging buffer, which is before it is on the device.
    work.host_waits_for_start = true;
  } else {
    work.host_waits = timing == Timing::synchronous && !(to.is_device_only() && from.is_device_only());
  }
  work.call.blocks_host = work.host_waits || from.is_pageable();
}

/// Checks that the copy fits. CUDA cannot see an overrun of host memory, so that does not fail the call: the
/// finding is returned, and the copy stops at the end of the array.
std::optional<Finding> check_room(const Runtime& runtime, const Side& side, Extent extent) {
  const std::uint64_t bytes = reach(side.rows, extent);
  if (bytes <= side.room) return std::nullopt;
  Finding finding = overrun(runtime.recording, runtime.caller.call, {side.role, side.place}, bytes);
  if (!side.is_pageable()) refuse(std::move(finding));
  return finding;
}

/// Checks the copy's direction. CUDA accepts a device pointer that is declared to be a host pointer, so that
/// does not fail the call, and the finding is returned.
std::optional<Finding> check_direction(Runtime& runtime, const Side& target, const Side& source, int kind,
                                       DirectionWords words) {
  if (kind == cudaMemcpyDefault) return std::nullopt;
  const Call& call = runtime.caller.call;
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  for (const auto& [side, said_device] : {std::pair{&target, to_device}, std::pair{&source, from_device}}) {
    if (!said_device || !side->is_pageable() || runtime.memory.nearest(side->rows.address) != nullptr)
      continue;
    const bool is_host_symbol = runtime.kernels.variable(side->rows.address - side->place.offset) != nullptr;
    refuse(is_host_symbol ? not_on_device(runtime.recording, call, {side->role, side->place}, true)
                          : words(runtime.recording, call, kind));
  }
  if ((to_device || !target.is_device_only()) && (from_device || !source.is_device_only()))
    return std::nullopt;
  Finding finding = words(runtime.recording, call, kind);
  finding.why =
      "Today's GPUs work out the direction from the pointers and copy all the same, but CUDA does not "
      "promise that.";
  return finding;
}

/// Calls `visit` with each row's distance from the start of each side. Rows that touch count as one.
template <class Visit>
void for_each_row(Rows target, Rows source, Extent extent, Visit visit) {
  if (target.pitch == extent.width && source.pitch == extent.width)
    extent = {extent.width * extent.height, 1, extent.depth};
  for (std::uint64_t z = 0; z < extent.depth; ++z) {
    for (std::uint64_t y = 0; y < extent.height; ++y) {
      if (!visit(z * target.slice_pitch + y * target.pitch, z * source.slice_pitch + y * source.pitch,
                 extent.width))
        return;
    }
  }
}

bool copy_between_host_arrays(ProgramMemory& host, std::uint64_t to, std::uint64_t from, std::uint64_t size) {
  std::vector<std::byte> piece;
  for (std::uint64_t done = 0; done < size; done += piece.size()) {
    piece.resize(std::min<std::uint64_t>(size - done, 1 << 20));
    if (!host.read(from + done, piece) || !host.write(to + done, piece)) return false;
  }
  return true;
}

/// Takes out of `set` the elements of an upload that the host never filled, which still hold poison. Such
/// elements are nearly always at one end, so any other upload is spared the search. Only wide numbers are
/// examined, since a grey image can consist of nothing but the poison byte.
void unset_poison(std::span<const std::byte> bytes, const ElementType& type, std::uint64_t offset,
                  ByteSet& set) {
  const std::uint64_t element = type.size;
  if (element < sizeof(int) || (type.encoding != Encoding::floating && type.encoding != Encoding::signed_int))
    return;
  if (bytes.size() < element || (!is_poison(bytes.first(element)) && !is_poison(bytes.last(element)))) return;
  for (std::uint64_t at = 0; at + element <= bytes.size(); at += element) {
    const std::uint64_t begin = at;
    while (at + element <= bytes.size() && is_poison(bytes.subspan(at, element))) at += element;
    if (at != begin) set.erase({offset + begin, offset + at});
  }
}

class Copy {
 public:
  Copy(const Side& target, const Side& source, Extent extent, std::optional<Finding> complaint)
      : target_(target), source_(source), extent_(extent), complaint_(std::move(complaint)) {}

  Footprint operator()(Runtime& runtime, CallId call) const {
    check_alive(runtime, source_);
    check_alive(runtime, target_);
    if (complaint_) runtime.report(*complaint_);
    for (const Side* side : {&source_, &target_}) {
      if (side->is_pageable())
        runtime.snapshots.take(side->place.buffer, call == 0 ? 0 : call - 1);
      else
        runtime.snapshots.catch_up(*side->allocation, call);
    }
    Footprint footprint;
    for_each_row(
        target_.rows, source_.rows, extent_, [&](std::uint64_t to, std::uint64_t from, std::uint64_t width) {
          if (to >= target_.room || from >= source_.room) return false;
          copy_row(runtime, to, from, std::min({width, target_.room - to, source_.room - from}), footprint);
          return true;
        });
    if (overlaps_itself(footprint))
      runtime.report(overlapping_copy(runtime.recording, runtime.recording.calls[call]));
    if (!source_.is_pageable() && !target_.is_device_only()) follow_to_host(runtime, call);
    if (target_.is_pageable())
      runtime.snapshots.take(target_.place.buffer, call);
    else
      runtime.snapshots.take(*target_.allocation, call);
    const bool is_timed = runtime.program.optimized || runtime.clock.needs_measurements();
    if (is_timed && source_.is_device_only() != target_.is_device_only()) {
      Call& listed = runtime.recording.calls[call];
      const bool is_pinned = !source_.is_pageable() && !target_.is_pageable();
      listed.timing = runtime.device->time_copy(listed.bytes, target_.is_device_only(), is_pinned);
    }
    return footprint;
  }

 private:
  /// A copy to the very place that it comes from changes nothing, in whatever order its bytes are moved.
  bool overlaps_itself(const Footprint& footprint) const {
    const auto use = footprint.buffers.find(source_.place.buffer);
    return use != footprint.buffers.end() && source_.rows.address != target_.rows.address &&
           use->second.read.first_common(use->second.written).has_value();
  }

  void follow_to_host(Runtime& runtime, CallId call) const {
    Extent extent = extent_;
    if (extent.height * extent.depth == 1) extent.width = std::min(extent.width, target_.room);
    runtime.unset_on_host.fetched(call, *source_.allocation, source_.rows, target_.rows, extent);
    if (!source_.is_device_only() || extent.depth > 1) return;
    const std::uint64_t room = extent.height > 1 ? std::min(target_.rows.pitch, target_.room) : target_.room;
    runtime.short_downloads.fetched(call, *source_.allocation,
                                    {target_.rows.address, target_.rows.address + extent.width}, room);
  }

  static std::span<std::byte> bytes_of(const Side& side, std::uint64_t at, std::uint64_t size) {
    return {side.allocation->data + side.place.offset + at, size};
  }

  bool move_bytes(ProgramMemory& host, std::uint64_t to, std::uint64_t from, std::uint64_t size) const {
    if (target_.is_pageable() && source_.is_pageable()) {
      return copy_between_host_arrays(host, target_.rows.address + to, source_.rows.address + from, size);
    }
    if (source_.is_registered() && !host.read(source_.rows.address + from, bytes_of(source_, from, size)))
      return false;
    if (target_.is_pageable()) return host.write(target_.rows.address + to, bytes_of(source_, from, size));
    if (source_.is_pageable()) return host.read(source_.rows.address + from, bytes_of(target_, to, size));
    std::memmove(bytes_of(target_, to, size).data(), bytes_of(source_, from, size).data(), size);
    return !target_.is_registered() || host.write(target_.rows.address + to, bytes_of(target_, to, size));
  }

  void copy_row(Runtime& runtime, std::uint64_t to, std::uint64_t from, std::uint64_t size,
                Footprint& footprint) const {
    const ByteRange read{source_.place.offset + from, source_.place.offset + from + size};
    const ByteRange written{target_.place.offset + to, target_.place.offset + to + size};
    if (!source_.is_pageable()) runtime.memory.touch(*source_.allocation, read);
    if (!target_.is_pageable()) runtime.prepare_write(*target_.allocation, written);
    if (!move_bytes(runtime.host, to, from, size)) {
      refuse(bad_pointer(runtime.caller.call, target_.is_pageable() ? target_.role : source_.role, false));
    }
    if (!source_.is_pageable()) footprint.buffers[source_.place.buffer].read.insert(read);
    if (target_.is_pageable()) return;
    footprint.buffers[target_.place.buffer].written.insert(written);
    if (source_.is_device_only()) {
      // Copying unset bytes is no mistake, but they stay unset.
      ByteSet copied;
      copied.assign(0, runtime.analyses.set_bytes(source_.place.buffer), read.begin, size);
      runtime.analyses.set_bytes(target_.place.buffer).assign(written.begin, copied, 0, size);
    } else {
      ByteSet& set = runtime.analyses.set_bytes(target_.place.buffer);
      set.insert(written);
      unset_poison(bytes_of(target_, to, size), runtime.memory.buffer(target_.place.buffer).type,
                   written.begin, set);
    }
  }

  Side target_;
  Side source_;
  Extent extent_;
  std::optional<Finding> complaint_;
};

void fill_row(std::span<std::byte> row, std::span<const std::byte> pattern) {
  if (pattern.size() == 1) {
    std::ranges::fill(row, pattern[0]);
    return;
  }
  for (std::size_t i = 0; i < row.size(); ++i) row[i] = pattern[i % pattern.size()];
}

Rows rows_of(const cudaPitchedPtr& pointer, const cudaPos& at) {
  const std::uint64_t slice = pointer.pitch * pointer.ysize;
  const auto start = reinterpret_cast<std::uint64_t>(pointer.ptr);
  return {start == 0 ? 0 : start + at.z * slice + at.y * pointer.pitch + at.x, pointer.pitch, slice};
}

}  // namespace

std::uint64_t texel_bytes(const cudaChannelFormatDesc& format) {
  return (std::uint64_t{0} + format.x + format.y + format.z + format.w) / 8;
}

Rows rows_of(const TexelArray& array, std::uint64_t x, std::uint64_t y, std::uint64_t z) {
  const std::uint64_t pitch = array.extent.width * texel_bytes(array.format);
  const std::uint64_t slice = pitch * std::max<std::uint64_t>(array.extent.height, 1);
  return {array.address + z * slice + y * pitch + x, pitch, slice};
}

Work copy_work(Runtime& runtime, Rows target, Rows source, Extent extent, int kind, Timing timing,
               DirectionWords words) {
  Call& call = runtime.caller.call;
  call.kind = CallKind::copy;
  runtime.repairer.repair_copy({target.address, source.address, extent.width, kind});
  call.bytes = extent.width * extent.height * extent.depth;
  if (kind < cudaMemcpyHostToHost || kind > cudaMemcpyDefault) {
    fail(cudaErrorInvalidMemcpyDirection,
         fmt::format("Its direction is {}, which is not a valid cudaMemcpyKind.", kind));
  }
  if (is_empty(extent)) return {.call = call};
  const std::optional<Side> to = resolve(runtime, "destination", target, extent);
  const std::optional<Side> from = resolve(runtime, "source", source, extent);
  if (to) call.target = to->place;
  if (from) call.source = from->place;
  if (!to) refuse(bad_pointer(call, "destination", target.address == 0));
  if (!from) refuse(bad_pointer(call, "source", source.address == 0));
  for (const Side* side : {&*to, &*from}) {
    check_alive(runtime, *side);
    if (timing != Timing::from_kernel) check_not_kernel_heap(runtime, *side);
    check_pitch(side->role, side->rows, extent, cudaErrorInvalidPitchValue);
  }
  std::optional<Finding> complaint = check_direction(runtime, *to, *from, kind, words);
  for (const Side* side : {&*to, &*from}) {
    if (std::optional<Finding> overruns = check_room(runtime, *side, extent); !complaint)
      complaint = std::move(overruns);
  }
  if (auto mixup = not_the_elements(runtime.recording, call)) complaint = std::move(mixup);

  Work work{call, Copy(*to, *from, extent, std::move(complaint))};
  set_host_wait(*to, *from, kind, timing, work);
  if (timing != Timing::synchronous && runtime.repairer.wanted().pins_host_memory)
    work.host_waits = work.call.blocks_host = false;
  return work;
}

Work copy_work(Runtime& runtime, const cudaMemcpy3DParms& request, Timing timing) {
  Extent extent{request.extent.width, request.extent.height, request.extent.depth};
  // Where an array takes part, widths are in its texels.
  const auto side = [&](cudaArray_t handle, const cudaPitchedPtr& pointer, const cudaPos& at) {
    if (handle == nullptr) return rows_of(pointer, at);
    const TexelArray& array = runtime.objects.arrays[reinterpret_cast<Handle>(handle)];
    extent.width = request.extent.width * texel_bytes(array.format);
    return rows_of(array, at.x * texel_bytes(array.format), at.y, at.z);
  };
  const Rows target = side(request.dstArray, request.dstPtr, request.dstPos);
  const Rows source = side(request.srcArray, request.srcPtr, request.srcPos);
  return copy_work(runtime, target, source, extent, static_cast<int>(number_in(request.kind)), timing);
}

Work fill_work(Runtime& runtime, Rows target, std::span<const std::byte> pattern, Extent extent,
               Timing timing) {
  Call& call = runtime.caller.call;
  call.kind = CallKind::fill;
  call.bytes = extent.width * extent.height * extent.depth;
  if (is_empty(extent)) return {.call = call};
  const std::optional<Side> side = resolve(runtime, "destination", target, extent);
  if (!side) refuse(bad_pointer(call, "destination", target.address == 0));
  call.target = side->place;
  if (side->is_pageable()) {
    const bool is_host_symbol = runtime.kernels.variable(target.address - side->place.offset) != nullptr;
    refuse(not_on_device(runtime.recording, call, {side->role, side->place}, is_host_symbol));
  }
  check_alive(runtime, *side);
  check_pitch(side->role, target, extent, cudaErrorInvalidValue);
  check_room(runtime, *side, extent);

  call.blocks_host = timing == Timing::synchronous && is_host_visible(side->allocation->space);
  const auto fill = [to = *side, extent, bytes = std::vector(pattern.begin(), pattern.end())](Runtime& run,
                                                                                              CallId id) {
    check_alive(run, to);
    Footprint footprint;
    for_each_row(to.rows, to.rows, extent, [&](std::uint64_t at, std::uint64_t, std::uint64_t width) {
      const ByteRange row{to.place.offset + at, to.place.offset + at + width};
      run.prepare_write(*to.allocation, row);
      fill_row({to.allocation->data + row.begin, width}, bytes);
      if (to.is_registered() &&
          !run.host.write(to.rows.address + at, {to.allocation->data + row.begin, width}))
        refuse(bad_pointer(run.caller.call, to.role, false));
      run.analyses.set_bytes(to.place.buffer).insert(row);
      footprint.buffers[to.place.buffer].written.insert(row);
      return true;
    });
    run.snapshots.take(*to.allocation, id);
    return footprint;
  };
  return {call, fill, call.blocks_host};
}

}  // namespace stridelab::runtime
