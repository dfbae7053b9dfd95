#pragma once

#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <thread>

#include "support/files.hpp"
#include "support/text.hpp"
#include "support/unique_fd.hpp"
#include "web/server.hpp"

namespace stridelab::web {

using Json = nlohmann::json;
using Headers = std::map<std::string, std::string>;

inline constexpr const char* test_token = "a-token-for-these-tests";

struct Reply {
  int status = 0;
  std::string head;
  std::string body;

  /// Parsing fails unless the body is valid UTF-8.
  Json json() const { return Json::parse(body); }
};

/// Stands for one tab of a browser. It writes its requests by hand, so that a test can set any header.
class Client {
 public:
  explicit Client(std::uint16_t port, std::string tab = "first") : port_(port), tab_(std::move(tab)) {}

  /// `headers` replace the usual ones, and an empty value leaves one out.
  Reply send(const std::string& method, const std::string& target, Headers headers = {},
             const std::string& body = "") const {
    headers.insert({{"Host", fmt::format("127.0.0.1:{}", port_)},
                    {"X-Stridelab-Token", test_token},
                    {"Content-Type", "application/json"},
                    {"Content-Length", std::to_string(body.size())},
                    {"Connection", "close"}});
    std::string request = fmt::format("{} {} HTTP/1.1\r\n", method, target);
    for (const auto& [name, value] : headers)
      request += value.empty() ? "" : fmt::format("{}: {}\r\n", name, value);
    const std::string bytes = exchange(request + "\r\n" + body);
    const std::size_t gap = bytes.find("\r\n\r\n");
    REQUIRE(gap != std::string::npos);
    return {std::stoi(bytes.substr(9, 3)), bytes.substr(0, gap + 2), bytes.substr(gap + 4)};
  }

  Reply post(const std::string& name, const Json& body) const {
    return send("POST", "/api/" + name, {}, body.dump());
  }

  Json call(const std::string& name, const Json& body) const {
    const Reply reply = post(name, body);
    REQUIRE_MESSAGE(reply.status == 200, reply.body);
    return reply.json();
  }

  Json command(const Json& asked) const { return call("command", {{"command", asked}}); }
  /// Returns the reason why a command is refused.
  std::string refusal(const Json& asked) const {
    const Reply reply = post("command", {{"command", asked}});
    CHECK_MESSAGE(reply.status == 422, asked.dump());
    return reply.json().value("error", "");
  }

  Json edit_request(const std::string& file, const std::string& text, const std::string& base) {
    return {{"file", file}, {"text", text}, {"base", base}, {"tab", tab_}, {"serial", ++serial_}};
  }
  /// Returns the new version.
  std::string edit(const std::string& file, const std::string& text, const std::string& base) {
    return call("edit", edit_request(file, text, base)).at("version");
  }
  /// Replaces the text in the editor, and waits until it has been run.
  void type(const std::string& text) {
    edit(parts.at("document").at("file"), text, parts.at("document").at("version"));
    settle({{"type", "run"}});
  }

  /// Takes in what has changed, and returns that.
  Json poll(bool wait = false) {
    Json request = options;
    request.update({{"tab", tab_}, {"have", versions_}, {"wait", wait}});
    Json update = call("poll", request);
    versions_ = update.at("versions");
    parts.update(update.at("parts"));
    drawings.update(update.at("drawings"));
    received += update.dump();
    return update;
  }

  /// Sends the command, if there is one, and polls until nothing is being saved, run or checked.
  void settle(const Json& asked = {}) {
    if (!asked.is_null()) command(asked);
    for (poll(); parts.at("status").at("busy") == true;) poll(true);
  }

  Json options = Json::object();  ///< The canvases and the hover for each poll.
  Json parts = Json::object();
  Json drawings = Json::object();
  std::string received;  ///< Every poll's reply.

 private:
  std::string exchange(std::string_view request) const {
    const UniqueFd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address{AF_INET, htons(port_), {htonl(INADDR_LOOPBACK)}};
    REQUIRE(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
    while (!request.empty()) {
      const ssize_t sent = ::send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL);
      if (sent <= 0) break;
      request.remove_prefix(sent);
    }
    std::string bytes;
    std::array<char, 1 << 16> chunk;
    for (ssize_t got = 0; (got = ::read(socket.get(), chunk.data(), chunk.size())) > 0;)
      bytes.append(chunk.data(), got);
    return bytes;
  }

  std::uint16_t port_;
  std::string tab_;
  Json versions_ = Json::object();
  std::uint64_t serial_ = 0;
};

/// A server of the test's own, on a free port of the loopback interface.
class TestServer {
 public:
  explicit TestServer(const fs::path& workspace, ServerOptions options = {}, const fs::path& course = {})
      : lab_(workspace, course),
        server_(lab_, with_defaults(std::move(options))),
        thread_([this](const std::stop_token& stop) { server_.run(stop); }) {}

  std::uint16_t port() const { return server_.port(); }
  std::string address() const { return server_.address(); }

 private:
  static ServerOptions with_defaults(ServerOptions options) {
    options.port = options.port.value_or(0);
    options.token = test_token;
    return options;
  }

  Lab lab_;
  Server server_;
  std::jthread thread_;
};

/// A workspace, a server and one tab.
struct Served {
  explicit Served(const ServerOptions& options = {}) : server(workspace, options) { make_folder(workspace); }

  TemporaryFolder folder;
  fs::path workspace = folder.path() / "workspace";
  TestServer server;
  Client client{server.port()};
};

}  // namespace stridelab::web
