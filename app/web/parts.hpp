#pragma once

#include <map>
#include <string>

#include "web/boundary.hpp"
#include "web/text_json.hpp"

namespace stridelab::web {

/// What the parts depend on, besides the snapshot.
struct PartsContext {
  const Boundary& boundary;
  std::string generation;
  bool busy = false;
  std::vector<std::string> tooltip;
  SourceLine hovered_line;
};

/// Returns the fields of the protocol's `Snapshot`, and adds whatever they offer to `actions`.
Json snapshot_json(const presentation::Screen& screen, const PartsContext& context, Actions& actions);

}  // namespace stridelab::web
