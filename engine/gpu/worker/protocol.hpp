#pragma once

#include <cstdint>
#include <type_traits>

#include "gpu/card.hpp"

// The lab sends the bytes of a request::Any, and the worker those of a Reply. Both come from one build.
namespace stridelab::gpu {

inline constexpr int worker_socket = 3;
inline constexpr int worker_window = 4;

struct Reply {
  /// After any kind of failure, the window holds the exception's text.
  enum class Kind : std::uint8_t { done, error, kernel_fault, watchdog_reset };

  std::uint64_t value = 0;
  Kind kind = Kind::done;
};

static_assert(std::is_trivially_copyable_v<request::Any>);

}  // namespace stridelab::gpu
