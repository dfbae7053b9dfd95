#pragma once

#include <optional>
#include <string>
#include <vector>

namespace stridelab::web {

/// Why a request is turned away, as an HTTP status and a sentence.
struct Refusal {
  int status = 400;
  std::string reason;
};

/// What a request says about where it comes from. A header that it lacks is empty.
struct Credentials {
  std::string token;
  std::string host;
  std::string forwarded_host;
  std::string origin;
};

/// Decides which requests may reach the lab.
class Gate {
 public:
  /// An empty `token` means a random one. `origins` are the public addresses of proxies, and
  /// `is_behind_proxy` accepts any host name. Throws an Error if the token is weak or an origin is malformed.
  Gate(std::string token, const std::vector<std::string>& origins, bool is_behind_proxy);

  const std::string& token() const { return token_; }
  std::optional<Refusal> check(const Credentials& credentials) const;

 private:
  bool accepts_host(const std::string& host) const;
  bool accepts_origin(const Credentials& credentials) const;

  std::string token_;
  std::vector<std::string> origins_;
  bool is_behind_proxy_;
};

/// Returns 128 bits from the system's random source, in hexadecimal.
std::string random_word();

}  // namespace stridelab::web
