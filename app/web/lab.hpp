#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace stridelab::session {
class Session;
}

namespace stridelab::web {

/// A call that is malformed, or that comes too late.
struct Refused : Error {
  Refused(int http_status, const std::string& reason) : Error(reason), status(http_status) {}

  int status;
};

/// A Session behind the calls of page/src/protocol.ts. It knows nothing of HTTP. Any thread may use it, and
/// they take turns.
class Lab {
 public:
  /// The page may also show the files in the `readable` folders, but may not open or change them.
  Lab(const std::filesystem::path& workspace, const std::filesystem::path& course,
      const std::vector<std::filesystem::path>& readable = {});
  ~Lab();

  /// Returns the reply to a call, such as "api/poll", which may wait. If the call cannot be carried out, it
  /// throws an Error with a sentence for the user.
  std::string call(std::string_view name, std::string_view body);
  /// Lends the session, with none of the guards on calls. It is for what the command line asks.
  void with_session(const std::function<void(session::Session&)>& use);
  /// Keeps the session up to date until `stop` is requested. It then ends the polls that wait, refuses any
  /// more calls, and saves. Throws an Error if an edit cannot be saved.
  void run(const std::stop_token& stop);

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// The body of a reply that reports a failure.
std::string failure_json(const std::string& reason);

}  // namespace stridelab::web
