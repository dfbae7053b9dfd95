#include "web/update.hpp"

#include <fmt/format.h>

namespace stridelab::web {

std::pair<std::string, bool> update_json(const Pieces& pieces, const Json& have) {
  Json versions;
  std::string parts;
  std::string drawings;
  for (const auto& [key, piece] : pieces) {
    versions[key] = piece.version;
    if (have.value(key, "") == piece.version) continue;
    std::string& list = piece.is_drawing ? drawings : parts;
    list.append(list.empty() ? "" : ",").append(dumped(key.substr(piece.is_drawing ? 1 : 0))).append(":");
    list += piece.json;
  }
  return {
      fmt::format(R"({{"versions":{},"parts":{{{}}},"drawings":{{{}}}}})", dumped(versions), parts, drawings),
      !parts.empty() || !drawings.empty()};
}

}  // namespace stridelab::web
