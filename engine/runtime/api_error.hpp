#pragma once

#include <driver_types.h>

#include <optional>
#include <string>
#include <utility>

#include "recording/finding.hpp"

namespace stridelab::runtime {

/// Thrown to make the current call return an error.
struct ApiError {
  cudaError_t code;
  /// Its line and call are filled in for it. Absent if the error is an echo, or the lab's own doing.
  std::optional<Finding> finding;
};

/// Fails the call with an api-error finding. `reason` is a sentence.
[[noreturn]] inline void fail(cudaError_t code, std::string reason, std::string hint = {}) {
  throw ApiError{code,
                 Finding{.kind = FindingKind::api_error, .what = std::move(reason), .hint = std::move(hint)}};
}

/// Ends the run, since whatever the program did next might be wrong through no fault of its own.
struct Unsupported {
  std::string what;
};

}  // namespace stridelab::runtime
