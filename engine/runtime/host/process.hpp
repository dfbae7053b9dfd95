#pragma once

#include <chrono>
#include <optional>
#include <stop_token>

#include "runtime/host/mailbox_end.hpp"
#include "runtime/run.hpp"
#include "support/subprocess.hpp"

namespace stridelab::runtime {

/// Thrown to leave a run, from however deep within a call.
struct RunEnded {
  enum class Cause : std::uint8_t {
    process_ended,
    cancelled,
    host_time,
    host_idle,
    too_much_output,
    too_many_calls,
    nonsense,   ///< The program sent something that the client never would.
    explained,  ///< A finding already says why.
  };
  Cause cause;
};

/// What the program has been doing since its limits were last checked.
enum class HostActivity : std::uint8_t { calling, computing, waiting };

/// The student's program as a child process: its channel, its output and its limits.
class ProgramProcess {
 public:
  ProgramProcess(const Program& program, const RunOptions& options, int shared_memory, std::stop_token stop);

  /// Waits for the next message, which is well formed. Throws RunEnded if none is to come.
  Message receive();
  void send(const Order& order);
  /// Stops the program where it is, and gives its stack if it answers.
  std::optional<Message> interrupt();
  /// The process that holds the client, which is not the child itself under a wrapper.
  pid_t pid() const { return program_pid_; }

  /// Kills the program if it is still running, and fills in how it ended and what it printed.
  void finish(RunEnded::Cause cause, Recording& recording);

  std::function<void(HostActivity)> on_check;  ///< If this is set, `receive` calls it every 20 ms or so.

 private:
  using SteadyClock = std::chrono::steady_clock;

  std::optional<Message> read_message();
  void wait_for_activity();
  bool read_output(UniqueFd& pipe);
  void check_limits(SteadyClock::time_point idle_since);

  const RunOptions& options_;
  std::stop_token stop_;
  MailboxEnd mailbox_;
  UniqueFd channel_;
  UniqueFd output_pipe_;
  UniqueFd error_pipe_;  ///< Open only where the two streams must be told apart.
  std::optional<Subprocess> child_;
  pid_t program_pid_ = 0;
  std::string output_;
  SteadyClock::time_point last_check_;
  SteadyClock::time_point last_busy_;
  std::chrono::nanoseconds used_at_last_check_{};
};

}  // namespace stridelab::runtime
