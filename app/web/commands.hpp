#pragma once

#include <optional>

#include "web/boundary.hpp"
#include "web/text_json.hpp"

namespace stridelab::web {

/// Turns the protocol's `Command` into the session's, with what the page should show afterwards. This is the
/// whole list of what a request can ask for, besides an edit and the buttons that the snapshot offers.
/// It returns nothing if the command does not apply to what is on the screen, and throws an Error if it is
/// not allowed.
std::optional<presentation::Offer> translate(const Json& command, const presentation::Screen& screen,
                                             const Boundary& boundary);

/// Whether the command means the same whatever is open, so that it is carried out even if the page that sent
/// it is behind the times.
bool is_timeless(const Json& command);

}  // namespace stridelab::web
