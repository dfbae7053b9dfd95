#include "cli/serve_command.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "cli/course_arguments.hpp"
#include "cli/opening_arguments.hpp"
#include "cli/terminal.hpp"
#include "support/environment.hpp"
#include "support/freed_memory.hpp"
#include "support/numbers.hpp"
#include "web/server.hpp"

namespace stridelab::cli {
namespace {

struct ServeArguments {
  std::string port;
  std::string course;
  std::string workspace;
  bool until_input_ends = false;
  OpeningArguments opening;
  web::ServerOptions server;
};

/// The token is taken out of the environment, which every program that the lab runs would inherit.
std::string take_token() {
  std::string token = environment_variable("STRIDELAB_TOKEN");
  ::unsetenv("STRIDELAB_TOKEN");
  return token;
}

/// Reads and discards standard input until it ends or `stop` is requested.
void wait_for_end_of_input(const std::stop_token& stop) {
  std::array<char, 256> ignored;
  while (!stop.stop_requested()) {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    if (::poll(&input, 1, 200) > 0 && ::read(STDIN_FILENO, ignored.data(), ignored.size()) <= 0) return;
  }
}

ExitStatus serve(ServeArguments options, const std::vector<std::string>& program_arguments) {
  if (!options.port.empty()) {
    options.server.port = whole_number<std::uint16_t>(options.port);
    if (!options.server.port)
      throw Error(fmt::format("--port takes a number from 0 to 65535, and not '{}'.", options.port));
  }
  options.server.token = take_token();
  keep_freed_memory();
  const Interruption interruption;
  web::Lab lab(options.workspace, options.course, options.opening.readable_folders());
  lab.with_session([&](session::Session& session) { options.opening.apply(session, program_arguments); });
  web::Server server(lab, options.server);

  std::stop_source end;
  const std::stop_callback on_signal(interruption.token(), [&] { end.request_stop(); });
  std::jthread input_watcher;
  if (options.until_input_ends) {
    input_watcher = std::jthread([&](const std::stop_token& stop) {
      wait_for_end_of_input(stop);
      end.request_stop();
    });
  }
  fmt::print("{}\n", server.address());
  std::fflush(stdout);
  if (const std::string problem = server.page_problem(); !problem.empty()) {
    fmt::print(stderr, "{}\n", problem);
  } else if (is_terminal(stdout)) {
    fmt::print(stderr, "Open that address in your browser. Ctrl+C saves your work and stops the lab.\n");
  }
  server.run(end.get_token());
  return ExitStatus::ok;
}

}  // namespace

Subcommand add_serve_command(Parser& parser) {
  const auto options = std::make_shared<ServeArguments>();
  Arguments arguments = parser.subcommand("serve", "Take the course in a browser, with no display needed");
  options->opening.declare(arguments);
  arguments.text("--port", "N", options->port,
                 fmt::format("Listen on this port of 127.0.0.1, or with 0 on any (default: {} if it is free)",
                             web::usual_port));
  add_course_option(arguments, options->course);
  add_workspace_option(arguments, options->workspace);
  arguments.list("--origin", "URL", options->server.origins, "Also answer through the proxy at this address");
  arguments.flag("--behind-proxy", options->server.is_behind_proxy,
                 "Accept any host name, since a proxy checks it and logs users in");
  arguments.text("--base-path", "PATH", options->server.base_path,
                 "Serve under this path, for a proxy that leaves it in requests");
  arguments.flag("--until-input-ends", options->until_input_ends, "Also stop when standard input is closed");
  arguments.footer(
      "It prints the address to open. $STRIDELAB_TOKEN, if set, takes the place of a random token.\n" +
      std::string(program_arguments_help));
  return {arguments, [options, &parser] { return serve(*options, parser.passed_on()); }};
}

}  // namespace stridelab::cli
