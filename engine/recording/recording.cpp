#include "recording/recording.hpp"

#include <algorithm>

namespace stridelab {

const Snapshot* Recording::contents_after(BufferId buffer, CallId call) const {
  auto later = std::ranges::upper_bound(snapshots, call, {}, &Snapshot::after);
  while (later != snapshots.begin()) {
    if ((--later)->buffer == buffer) return &*later;
  }
  return nullptr;
}

const LibraryCall* Recording::library_call(CallId call) const {
  const auto found = std::ranges::lower_bound(library_calls, call, {}, &LibraryCall::call);
  return found != library_calls.end() && found->call == call ? &*found : nullptr;
}

const LibraryCall* Recording::library_call_writing(std::string_view buffer) const {
  for (const LibraryCall& work : library_calls) {
    for (const LibraryOperand& operand : work.operands) {
      if (operand.is_written && buffers[operand.buffer].name == buffer) return &work;
    }
  }
  return nullptr;
}

bool Recording::has(FindingKind kind) const {
  return std::ranges::find(findings, kind, &Finding::kind) != findings.end();
}

bool Recording::has(Severity severity) const {
  return std::ranges::find(findings, severity, &Finding::severity) != findings.end();
}

}  // namespace stridelab
