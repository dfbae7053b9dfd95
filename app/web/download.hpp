#pragma once

#include "web/text_json.hpp"

namespace stridelab::web {

/// Answers "api/export". The file goes to the page, and nothing is written here.
Json download_json(const presentation::Screen& screen, const Json& request, const views::Theme& theme);

}  // namespace stridelab::web
