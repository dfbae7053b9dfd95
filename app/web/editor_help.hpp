#pragma once

#include "web/text_json.hpp"

namespace stridelab::web {

/// Answers "api/complete".
Json completions_json(const Json& request);
/// Answers "api/explain".
Json explanation_json(const presentation::Screen& screen, const Json& request);

}  // namespace stridelab::web
