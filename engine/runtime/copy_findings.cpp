#include "runtime/copy_findings.hpp"

#include <driver_types.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "analysis/coverage_gap.hpp"
#include "support/words.hpp"

namespace stridelab::runtime {
namespace {

constexpr std::string_view copies_nothing =
    "CUDA returns cudaErrorInvalidValue and does nothing, which goes unnoticed unless the program checks.";
constexpr std::array kind_names = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost",
                                   "cudaMemcpyDeviceToDevice"};

bool on_host(const Buffer& buffer) { return buffer.space == Space::host || buffer.space == Space::pinned; }
const char* side_name(const Buffer& buffer) { return on_host(buffer) ? "host" : "device"; }

std::string drop_the_ampersand(const Buffer& buffer) {
  return fmt::format("&{0} is the address of the pointer itself. Pass {0}, with no &.", buffer.name);
}

Finding about(const Call& call, BufferId buffer) {
  Finding finding{.kind = FindingKind::bad_copy, .why = std::string(copies_nothing), .buffer = buffer};
  for (const std::optional<Place>& place : {call.target, call.source}) {
    if (place && place->buffer != buffer) finding.related_buffers.push_back(place->buffer);
  }
  return finding;
}

/// `claim` says which direction the call has. `hint` is given unless a stray & is the likelier cause.
Finding direction_finding(const Recording& recording, const Call& call, std::string_view claim,
                          std::string hint) {
  const Buffer& target = recording.buffers[call.target->buffer];
  const Buffer& source = recording.buffers[call.source->buffer];
  Finding finding = about(call, call.target->buffer);
  finding.title = "The copy's direction does not fit its pointers";
  finding.what = fmt::format("{}, but its source {} is on the {} and its destination {} is on the {}.", claim,
                             source.name, side_name(source), target.name, side_name(target));
  const Buffer& suspect = is_address_of_pointer(target) ? target : source;
  finding.hint = is_address_of_pointer(suspect) ? drop_the_ampersand(suspect) : std::move(hint);
  return finding;
}

std::string likely_cause_of_overrun(const Buffer& buffer, std::uint64_t offset, std::uint64_t bytes) {
  const std::uint64_t size = buffer.type.size;
  if (is_address_of_pointer(buffer)) return drop_the_ampersand(buffer);
  if (size > 1 && bytes == buffer.bytes * size) {
    return fmt::format(
        "That is {} times too many: is sizeof({}) missing from the allocation, or in the copy twice?", size,
        buffer.type.name);
  }
  if (size > 1 && offset / size + bytes <= buffer.bytes && offset >= buffer.bytes)
    return "Adding a number to a pointer moves it by that many elements. Is this offset in bytes?";
  if (offset > 0 && bytes <= buffer.bytes)
    return "A copy that starts partway through a buffer must be shorter than the buffer.";
  return "Work out the size once, and use it for the allocation and the copies.";
}

/// Whether the type is a library's class that keeps its elements elsewhere. The name is from debug
/// information.
bool is_container(const ElementType& type) {
  constexpr std::array names = {"vector<", "host_vector<", "basic_string<", "valarray<"};
  return std::ranges::any_of(names, [&](const char* name) { return type.name.starts_with(name); });
}

/// Whether an array of this type could be meant to hold addresses, as one of bytes or of handles can.
bool may_hold_pointers(const ElementType& type) {
  const bool is_integer = type.encoding == Encoding::signed_int || type.encoding == Encoding::unsigned_int;
  return type.encoding == Encoding::pointer || type.encoding == Encoding::opaque || type == ElementType{} ||
         (is_integer && type.size == sizeof(void*));
}

/// Programs do use unsigned and narrow types for the raw bits of others, so those do not count.
bool are_different_numbers(const ElementType& a, const ElementType& b) {
  const auto is_number = [](const ElementType& type) {
    return type.size >= sizeof(int) &&
           (type.encoding == Encoding::floating || type.encoding == Encoding::signed_int);
  };
  return is_number(a) && is_number(b) && (a.encoding != b.encoding || a.size != b.size);
}

Severity severity_by_outcome(const Recording& recording) {
  return recording.exit_code != 0 || recording.verdict == false ? Severity::error : Severity::warning;
}

Finding short_upload(const Recording& recording, CallId id) {
  const Call& call = recording.calls[id];
  const Buffer& target = recording.buffers[call.target->buffer];
  Finding finding = about(call, call.target->buffer);
  finding.severity = severity_by_outcome(recording);
  finding.title =
      fmt::format("Only part of {} is copied to the device", recording.buffers[call.source->buffer].name);
  finding.what =
      fmt::format("{} was asked for {}, which is {} of the {} in {}. A kernel then read them all.",
                  call.function, counted(call.bytes, "byte"), grouped(call.bytes / target.type.size),
                  counted(target.elements(), target.type.name), target.name);
  finding.why =
      fmt::format("The call succeeds, and the rest of {} keeps what it was filled with.", target.name);
  finding.hint = analysis::explain_short_size(call.bytes, target.elements(), target.type);
  finding.line = call.line;
  finding.call = id;
  return finding;
}

}  // namespace

bool is_address_of_pointer(const Buffer& buffer) {
  return buffer.space == Space::host && buffer.type.encoding == Encoding::pointer && buffer.elements() == 1;
}

Finding bad_pointer(const Call& call, std::string_view role, bool is_null) {
  Finding finding{
      .kind = FindingKind::bad_copy,
      .title = fmt::format("The {} of {} {}", role, call.function, is_null ? "is null" : "points at nothing"),
      .what = fmt::format("{} was given {} as its {}.", call.function,
                          is_null ? "a null pointer" : "an address with no memory behind it", role),
      .why = std::string(copies_nothing),
      .hint = "Allocate the memory before this line, and check that the allocation succeeded."};
  if (const auto other = call.target ? call.target : call.source) finding.related_buffers = {other->buffer};
  return finding;
}

Finding overrun(const Recording& recording, const Call& call, const CopySide& side, std::uint64_t bytes) {
  const Buffer& buffer = recording.buffers[side.place.buffer];
  const std::int64_t first = buffer.index_of(static_cast<std::int64_t>(side.place.offset));
  const std::string start = side.place.offset == 0 ? buffer.name : buffer.element_name(first);
  const std::string elements =
      buffer.type.size == 1 ? "" : fmt::format(" ({})", counted(buffer.elements(), buffer.type.name));
  Finding finding = about(call, side.place.buffer);
  finding.title = fmt::format("{} goes past the end of {}", call.function, buffer.name);
  finding.what = fmt::format("{} was asked for {} with {} as its {}, but {} holds {}{}.", call.function,
                             counted(bytes, "byte"), start, side.role, buffer.name,
                             counted(buffer.bytes, "byte"), elements);
  if (buffer.space == Space::host) {
    finding.why =
        "CUDA cannot see where host memory ends, so it goes on into whatever lies next. The lab stopped at "
        "the end.";
  }
  finding.hint = likely_cause_of_overrun(buffer, side.place.offset, bytes);
  finding.related_lines = {buffer.line};
  return finding;
}

Finding wrong_direction(const Recording& recording, const Call& call, int kind) {
  const Buffer& target = recording.buffers[call.target->buffer];
  const Buffer& source = recording.buffers[call.source->buffer];
  const int fitting = (on_host(source) ? 0 : 2) + (on_host(target) ? 0 : 1);
  std::string hint =
      on_host(target) != on_host(source)
          ? fmt::format(
                "The destination comes first. Write {} to copy into {}, or swap the pointers to copy into "
                "{}.",
                kind_names.at(fitting), target.name, source.name)
          : fmt::format("One of the two should be a {} pointer.", on_host(target) ? "device" : "host");
  return direction_finding(recording, call, fmt::format("The call says {}", kind_names.at(kind)),
                           std::move(hint));
}

Finding wrong_set_or_get(const Recording& recording, const Call& call, int kind) {
  const char* const side = kind == cudaMemcpyHostToDevice ? "device" : "host";
  Finding finding = direction_finding(
      recording, call, fmt::format("{} copies to the {}", call.function, side),
      "In cuBLAS the source comes first, unlike in cudaMemcpy. The Set calls copy to the device, and the Get "
      "calls copy to the host.");
  finding.why = "cuBLAS returns an error and copies nothing.";
  return finding;
}

Finding not_on_device(const Recording& recording, const Call& call, const CopySide& side,
                      bool is_host_symbol) {
  const Buffer& buffer = recording.buffers[side.place.buffer];
  Finding finding = about(call, side.place.buffer);
  finding.title = fmt::format("{} is given a host address for {}", call.function, buffer.name);
  finding.what = fmt::format("The {} of {} must be device memory, but {} is on the host.", side.role,
                             call.function, buffer.name);
  finding.hint = is_address_of_pointer(buffer) ? drop_the_ampersand(buffer) : "Use memset for host memory.";
  if (is_host_symbol) {
    finding.what =
        fmt::format("{} is a device variable. In host code its name is only a placeholder, not its address.",
                    buffer.name);
    finding.hint =
        "Use cudaMemcpyToSymbol and cudaMemcpyFromSymbol, or get its address with cudaGetSymbolAddress.";
  }
  return finding;
}

Finding overlapping_copy(const Recording& recording, const Call& call) {
  const Buffer& buffer = recording.buffers[call.target->buffer];
  const auto start = [&](Place place) {
    return buffer.element_name(buffer.index_of(static_cast<std::int64_t>(place.offset)));
  };
  Finding finding = about(call, call.target->buffer);
  finding.title = "The source and the destination of this copy overlap";
  finding.what =
      fmt::format("{} copies {} from {} to {}, so it overwrites bytes that it also reads.", call.function,
                  counted(call.bytes, "byte"), start(*call.source), start(*call.target));
  finding.why =
      "A GPU moves many pieces at once, so the result is undefined. The lab moved them in a safe order, so "
      "it "
      "may look right here.";
  finding.hint = "Copy into a second buffer.";
  return finding;
}

std::optional<Finding> not_the_elements(const Recording& recording, const Call& call) {
  for (const auto& [place, other] :
       {std::pair{*call.source, *call.target}, std::pair{*call.target, *call.source}}) {
    const Buffer& buffer = recording.buffers[place.buffer];
    const Buffer& partner = recording.buffers[other.buffer];
    const bool overruns = place.offset + call.bytes > buffer.bytes;
    const bool holds_pointers = buffer.type.encoding == Encoding::pointer && buffer.elements() > 1 &&
                                partner.type.encoding != Encoding::pointer &&
                                (overruns || !may_hold_pointers(partner.type));
    // A pointer may well be kept among bytes.
    const bool is_pointer = is_address_of_pointer(buffer) && !overruns && partner.type.size > 1 &&
                            !may_hold_pointers(partner.type);
    if (buffer.space != Space::host || on_host(partner) ||
        !(holds_pointers || is_pointer || is_container(buffer.type)))
      continue;
    Finding finding = about(call, place.buffer);
    finding.title = fmt::format("{} is not given the elements of {}", call.function, buffer.name);
    finding.why = "CUDA copies the bytes that lie at the address it is given, and follows no pointers.";
    if (is_pointer) {
      finding.what =
          fmt::format("It is given the pointer {} itself, and not the array that it points to.", buffer.name);
      finding.hint = drop_the_ampersand(buffer);
    } else if (buffer.elements() == 1) {
      finding.what = fmt::format(
          "&{0} is the address of the object {0}, which holds only pointers to its elements.", buffer.name);
      finding.hint = fmt::format("Pass {}.data().", buffer.name);
    } else {
      finding.what = fmt::format("{} holds pointers to {}, and each row lies in a place of its own.",
                                 buffer.name, counted(buffer.elements(), "row"));
      finding.hint =
          "Keep the matrix in one flat array, indexed by row * columns + column, or copy each row by itself.";
    }
    return finding;
  }
  return std::nullopt;
}

std::vector<Finding> copies_between_types(const Recording& recording) {
  std::vector<Finding> findings;
  for (CallId id = 0; id < recording.calls.size(); ++id) {
    const Call& call = recording.calls[id];
    if (call.kind != CallKind::copy || !call.succeeded() || !call.source || !call.target) continue;
    const Buffer& source = recording.buffers[call.source->buffer];
    const Buffer& target = recording.buffers[call.target->buffer];
    if (!are_different_numbers(source.type, target.type) || source.in_library || target.in_library) continue;
    Finding finding = about(call, call.target->buffer);
    finding.severity = severity_by_outcome(recording);
    finding.title = fmt::format("The copy mixes {} and {}", source.type.name, target.type.name);
    finding.what = fmt::format("The elements of {} are of type {}, but those of {} are of type {}.",
                               source.name, source.type.name, target.name, target.type.name);
    finding.why =
        "A copy moves bytes and converts nothing, so the same bytes then stand for completely different "
        "numbers.";
    finding.hint = "Use one type on the host and on the device.";
    finding.line = call.line;
    finding.call = id;
    findings.push_back(std::move(finding));
  }
  return findings;
}

std::vector<Finding> short_uploads_after_fills(const Recording& recording) {
  // With fewer elements, a correct copy of the first one or two would look the same.
  constexpr std::uint64_t fewest_elements = 16;
  std::map<BufferId, CallId> last_transfers;
  std::vector<Finding> findings;
  std::set<BufferId> filled;
  for (CallId id = 0; id < recording.calls.size(); ++id) {
    const Call& call = recording.calls[id];
    if (!call.succeeded()) continue;
    if (call.kind == CallKind::fill && call.target &&
        call.bytes == recording.buffers[call.target->buffer].bytes)
      filled.insert(call.target->buffer);
    if (call.kind == CallKind::copy && call.source && call.target) last_transfers[call.target->buffer] = id;
    if (!call.launch) continue;
    for (const BufferUse& use : recording.launches[*call.launch].uses) {
      const auto upload = last_transfers.extract(use.buffer);
      if (!upload || !filled.contains(use.buffer)) continue;
      const Call& copy = recording.calls[upload.mapped()];
      const Buffer& target = recording.buffers[use.buffer];
      if (target.type.size > 1 && copy.bytes == target.elements() && copy.bytes >= fewest_elements &&
          copy.target->offset == 0 && recording.buffers[copy.source->buffer].bytes == target.bytes &&
          use.reads >= target.elements()) {
        findings.push_back(short_upload(recording, upload.mapped()));
      }
    }
  }
  return findings;
}

Finding short_download(const Recording& recording, CallId id, SourceLine reader) {
  const Call& call = recording.calls[id];
  const Buffer& source = recording.buffers[call.source->buffer];
  const std::string& target = recording.buffers[call.target->buffer].name;
  Finding finding = about(call, call.source->buffer);
  finding.title = fmt::format("Only part of {} is copied back", source.name);
  finding.what = fmt::format(
      "{} was asked for {}, which is {} of the {} in {}. Line {} then read a part of {} that was not "
      "fetched.",
      call.function, counted(call.bytes, "byte"), grouped(call.bytes / source.type.size),
      counted(source.elements(), source.type.name), source.name, reader.line, target);
  finding.why = fmt::format("The call succeeds, and the rest of {} keeps its old values.", target);
  finding.line = call.line;
  finding.related_lines = {reader};
  finding.call = id;
  return finding;
}

}  // namespace stridelab::runtime
