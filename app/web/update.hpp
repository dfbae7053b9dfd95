#pragma once

#include <map>
#include <string>
#include <utility>

#include "support/digest.hpp"
#include "web/text_json.hpp"

namespace stridelab::web {

/// One part of the snapshot, or one drawing, as it is sent.
struct Piece {
  Piece(bool drawn, std::string text) : is_drawing(drawn), json(std::move(text)), version(digest({json})) {}

  bool is_drawing;
  std::string json;
  std::string version;
};
/// They are kept by the keys of the protocol's `Versions`. A drawing's is its canvas's name after a '#'.
using Pieces = std::map<std::string, Piece>;

/// Returns the protocol's `Update`, and whether it holds anything that the page lacks.
std::pair<std::string, bool> update_json(const Pieces& pieces, const Json& have);

}  // namespace stridelab::web
