#pragma once

#include <map>

#include "analysis/analyses.hpp"
#include "runtime/host/program_memory.hpp"

namespace stridelab::runtime {

/// Keeps what buffers held after each call, within the budget. A snapshot that equals the last is dropped.
class Snapshots {
 public:
  Snapshots(Recording& recording, Analyses& analyses, const Memory& memory, const ProgramMemory& host,
            DetailBudget budget)
      : recording_(recording), analyses_(analyses), memory_(memory), host_(host), budget_(budget) {}

  void take(const Allocation& allocation, CallId after);
  /// For a buffer in ordinary host memory.
  void take(BufferId buffer, CallId after);
  /// Notes what host code has written to a pinned or managed buffer, before `next_call` uses it.
  void catch_up(const Allocation& allocation, CallId next_call);

 private:
  std::size_t room_for(std::uint64_t bytes);
  void keep(Snapshot snapshot);

  Recording& recording_;
  Analyses& analyses_;
  const Memory& memory_;
  const ProgramMemory& host_;
  DetailBudget budget_;
  std::map<BufferId, std::size_t> latest_;
};

}  // namespace stridelab::runtime
