#include "web/gate.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "support/error.hpp"
#include "support/letter_case.hpp"

namespace stridelab::web {
namespace {

/// Takes the same time wherever the two differ, so that timing reveals no part of the token.
bool equal_in_constant_time(std::string_view guess, std::string_view secret) {
  if (guess.size() != secret.size()) return false;
  volatile unsigned difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) difference = difference | (guess[i] ^ secret[i]);
  return difference == 0;
}

/// Returns the host and port of "http://host:port" or "https://host:port", and nothing for any other text.
std::string authority_of(std::string_view origin) {
  for (const std::string_view scheme : {"http://", "https://"}) {
    if (origin.starts_with(scheme)) return std::string(origin.substr(scheme.size()));
  }
  return "";
}

std::string_view without_port(std::string_view host) {
  const std::size_t last = host.find_last_not_of("0123456789");
  return last != std::string_view::npos && host[last] == ':' ? host.substr(0, last) : host;
}

std::string checked_origin(const std::string& given) {
  std::string origin = lower_case(given);
  if (origin.ends_with('/')) origin.pop_back();
  const std::string authority = authority_of(origin);
  if (authority.empty() || authority.find_first_of("/?#@* ") != std::string::npos) {
    throw Error(fmt::format(
        "--origin takes a scheme and a host with no path, such as https://lab.example.edu, and not '{}'.",
        given));
  }
  // A browser leaves out its scheme's usual port.
  const std::string_view usual_port = origin.starts_with("https") ? ":443" : ":80";
  if (origin.ends_with(usual_port)) origin.resize(origin.size() - usual_port.size());
  return origin;
}

}  // namespace

std::string random_word() {
  std::array<unsigned char, 16> bytes{};
  if (::getentropy(bytes.data(), bytes.size()) != 0) throw_system_error("Cannot get random numbers");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

Gate::Gate(std::string token, const std::vector<std::string>& origins, bool is_behind_proxy)
    : token_(token.empty() ? random_word() : std::move(token)), is_behind_proxy_(is_behind_proxy) {
  // The token is put into addresses and into the page as it is, so it must need no escaping.
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '-' || byte == '_';
  };
  if (token_.size() < 16 || !std::ranges::all_of(token_, is_plain))
    throw Error("STRIDELAB_TOKEN must have at least 16 characters, and only letters, digits, '-' and '_'.");
  std::ranges::transform(origins, std::back_inserter(origins_), checked_origin);
}

// Any port will do, since ssh and containers forward one port to another.
bool Gate::accepts_host(const std::string& host) const {
  const std::string_view name = without_port(host);
  return is_behind_proxy_ || name == "127.0.0.1" || name == "localhost" || name == "[::1]" ||
         std::ranges::count(origins_, host, authority_of) > 0;
}

// Another port of the same host is another origin, and on a shared machine it may be another user's.
bool Gate::accepts_origin(const Credentials& credentials) const {
  const std::string origin = lower_case(credentials.origin);
  if (origin.empty() || std::ranges::count(origins_, origin) > 0) return true;
  const std::string authority = authority_of(origin);
  return !authority.empty() && (authority == lower_case(credentials.host) ||
                                (is_behind_proxy_ && authority == lower_case(credentials.forwarded_host)));
}

std::optional<Refusal> Gate::check(const Credentials& credentials) const {
  if (!accepts_host(lower_case(credentials.host))) {
    return Refusal{
        403,
        "This lab answers only as 127.0.0.1 or localhost. If a proxy stands in front of it, start it "
        "with --origin and the proxy's address."};
  }
  if (!accepts_origin(credentials)) {
    return Refusal{
        403,
        "This request came from another site. If that is a proxy in front of the lab, start the lab "
        "with --origin and the proxy's address."};
  }
  if (equal_in_constant_time(credentials.token, token_)) return std::nullopt;
  return Refusal{
      401,
      "The token is missing or out of date. Open the whole address that `stridelab serve` printed when "
      "it last started."};
}

}  // namespace stridelab::web
