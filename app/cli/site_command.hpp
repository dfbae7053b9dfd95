#pragma once

#include "authoring/site/site.hpp"
#include "cli/commands.hpp"

namespace stridelab::cli {

Subcommand add_site_command(Parser& parser);

// `pack --notebooks` reports on its work as `site` does.
void print_drawn(const Lesson& lesson);
ExitStatus print_site_report(const site::SiteRequest& request, const site::SiteReport& report,
                             const char* first_page);

}  // namespace stridelab::cli
