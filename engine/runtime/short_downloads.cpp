#include "runtime/short_downloads.hpp"

#include <algorithm>
#include <array>

#include "analysis/coverage_gap.hpp"
#include "analysis/poison.hpp"
#include "runtime/copy_findings.hpp"
#include "runtime/runtime.hpp"
#include "support/digest.hpp"

namespace stridelab::runtime {
namespace {

std::string digest_of(std::span<const std::byte> bytes) {
  return digest({{reinterpret_cast<const char*>(bytes.data()), bytes.size()}});
}

/// Returns an empty string if the memory is gone.
std::string digest_of(const ProgramMemory& host, ByteRange addresses) {
  std::vector<std::byte> bytes(addresses.size());
  return host.read(addresses.begin, bytes) ? digest_of(bytes) : "";
}

}  // namespace

void ShortDownloads::fetched(CallId call, const Allocation& source, ByteRange filled, std::uint64_t room) {
  const Call& copy = runtime_.recording.calls[call];
  if (const auto known = suspects_.find(source.buffer); known != suspects_.end()) {
    // A loop may repeat the same copy, and the first is evidence enough.
    if (copy.source->offset + copy.bytes <= runtime_.recording.calls[known->second.call].bytes) return;
    stop_watching(known->second);
    known->second.reader = {};
    return;
  }
  const ElementType& type = runtime_.memory.buffer(source.buffer).type;
  const std::uint64_t bytes = std::min(source.size, room) / type.size * type.size;
  if (copy.source->offset != 0 || copy.target->offset != 0 || room == UINT64_MAX || filled.size() >= bytes)
    return;
  // A copy of several rows may well be after a part of each, so only a count of elements is suspect there.
  if (copy.bytes > filled.size() && filled.size() != bytes / type.size) return;
  // Fetching exactly one element is how a sum or a flag comes back.
  std::string hint =
      filled.size() == type.size ? "" : analysis::explain_short_size(filled.size(), bytes / type.size, type);
  // Any size is too short if the rest of the array has no values of its own.
  const auto next = runtime_.host.read<std::array<std::byte, sizeof(int)>>(filled.end);
  const bool rest_is_unset = type.size >= sizeof(int) && next && is_poison(*next);
  if ((hint.empty() && !rest_is_unset) ||
      !runtime_.analyses.set_bytes(source.buffer).contains_any({filled.size(), bytes})) {
    return;
  }

  const ByteRange rest{filled.end, filled.begin + bytes};
  runtime_.memory.touch(source, {filled.size(), bytes});
  std::string old_values = digest_of(runtime_.host, rest);
  if (old_values == digest_of({source.data + filled.size(), rest.size()})) return;
  runtime_.command({order_mark, {rest.begin, rest.size(), mark_reads | mark_writes, 0}});
  suspects_[source.buffer] = {call, rest, std::move(old_values), std::move(hint)};
}

void ShortDownloads::stop_watching(Suspect& suspect) {
  if (std::exchange(suspect.is_watched, false))
    runtime_.command({order_mark, {suspect.rest.begin, suspect.rest.size(), 0, mark_reads | mark_writes}});
}

void ShortDownloads::accessed(ByteRange addresses, bool writes) {
  for (auto& [buffer, suspect] : suspects_) {
    if (!suspect.is_watched || addresses.end <= suspect.rest.begin || addresses.begin >= suspect.rest.end)
      continue;
    stop_watching(suspect);
    // Another copy or a library function may have filled the rest unseen.
    if (!writes && digest_of(runtime_.host, suspect.rest) == suspect.digest)
      suspect.reader = runtime_.caller.call.line;
  }
}

void ShortDownloads::finish() {
  for (const auto& [buffer, suspect] : suspects_) {
    if (!suspect.reader.known()) continue;
    Finding finding = short_download(runtime_.recording, suspect.call, suspect.reader);
    finding.hint = suspect.hint;
    runtime_.report(std::move(finding));
  }
}

}  // namespace stridelab::runtime
