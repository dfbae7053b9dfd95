#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "recording/buffer.hpp"
#include "recording/call.hpp"
#include "recording/finding.hpp"
#include "recording/launch.hpp"
#include "recording/library_call.hpp"
#include "recording/source.hpp"

namespace stridelab {

/// A value that the program asked for with lab::param.
struct Parameter {
  std::string name;
  std::int64_t value = 0;
  std::int64_t fallback = 0;  ///< What the program uses when none is set.
};

/// An array that the program handed over with lab::result, as it was before the lab touched it.
struct HandedResult {
  std::string name;
  CallId call = 0;
  ElementType type;
  std::vector<std::byte> bytes;
};

enum class Ending : std::uint8_t {
  exited,
  crashed,
  stopped,    ///< By the lab, for a reason that a finding gives.
  cancelled,  ///< By the user.
};

/// All that one run did. Views, checks and exports read nothing else, and never change it.
struct Recording {
  std::vector<SourceFile> sources;
  std::string device;  ///< Its name, for people.
  CardSummary card;
  bool optimized = false;
  std::uint64_t seed = 0;
  std::vector<Parameter> parameters;

  std::vector<Buffer> buffers;
  std::vector<Variable> variables;
  std::vector<Call> calls;
  std::vector<Launch> launches;
  std::vector<Snapshot> snapshots;  ///< In order of their calls.
  bool has_all_snapshots = true;
  std::vector<Finding> findings;  ///< Errors, then warnings, then notes; each in the order they happened.

  std::vector<HandedResult> results;
  std::optional<bool> verdict;  ///< The last lab::verdict.

  Ending ending = Ending::exited;
  int exit_code = 0;   ///< 128 plus the signal, after a crash.
  std::string output;  ///< Standard output and error, where they were captured.
  bool has_all_output = true;

  std::string build_command;            ///< The plain nvcc command that builds the same program.
  std::uint32_t compiler_warnings = 0;  ///< How many of nvcc's warnings did not become findings.
  /// For a saved run of a lesson that is not finished, a clause that says why: "step 3 (Wait) does not pass".
  std::string lesson_problem;
  std::vector<Variable> host_variables;    ///< A global has no function and no line.
  std::vector<LibraryCall> library_calls;  ///< In order of their calls.

  /// What a buffer held once `call` had ended, or null if no snapshot that early was kept.
  const Snapshot* contents_after(BufferId buffer, CallId call) const;
  /// What a library did in a call, or null if it did nothing.
  const LibraryCall* library_call(CallId call) const;
  /// The first call of a library that writes a buffer with this name, or null.
  const LibraryCall* library_call_writing(std::string_view buffer) const;
  bool has(FindingKind kind) const;
  bool has(Severity severity) const;
};

}  // namespace stridelab
