#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "web/lab.hpp"

namespace stridelab::web {

inline constexpr std::uint16_t usual_port = 8642;
inline constexpr std::size_t most_request_bytes = std::size_t{4} << 20;

struct ServerOptions {
  /// If absent, it is the usual port, or any free one if that is taken. 0 means any free port.
  std::optional<std::uint16_t> port;
  std::string token;  ///< Empty for a random one.
  std::vector<std::string> origins;
  bool is_behind_proxy = false;
  std::string base_path;
  std::filesystem::path page_folder;  ///< Empty for the lab's own.
};

/// Serves a Lab and its page over HTTP, on the loopback interface.
class Server {
 public:
  /// Takes the port, so that clients can already connect. Throws an Error if it cannot. `lab` must outlive
  /// it.
  Server(Lab& lab, const ServerOptions& options);
  ~Server();

  std::uint16_t port() const;
  /// The address to open. It has the token, unless a proxy supplied that, since a proxy logs what is printed.
  std::string address() const;
  /// Says how to build the page if it is missing, and is otherwise empty. The calls work without it.
  std::string page_problem() const;
  /// Answers requests until `stop` is requested, and then saves. Throws an Error if an edit cannot be saved.
  void run(const std::stop_token& stop);

 private:
  /// cpp-httplib is slow to compile, so only one source file includes it.
  class Http;
  std::unique_ptr<Http> http_;
};

}  // namespace stridelab::web
