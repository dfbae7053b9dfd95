#pragma once

#include "runtime/runtime.hpp"

// What goes wrong in the host code itself.
namespace stridelab::runtime {

/// Judges a signal that the client caught, reports it, and says how the program goes on.
Order answer_signal(Runtime& runtime, const Message& message);

/// The finding for a run that the lab cut short, if the cause calls for one.
std::optional<Finding> explain_stop(const Runtime& runtime, RunEnded::Cause cause);
/// For a signal that killed the program before the client could report it.
Finding killed_by(int signal);

}  // namespace stridelab::runtime
