#include "cli/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>

#include "support/environment.hpp"

namespace stridelab::cli {
namespace {

constexpr int reading_width = 100;

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  return signals;
}

}  // namespace

bool is_terminal(std::FILE* stream) { return ::isatty(::fileno(stream)) != 0; }

bool wants_color(std::FILE* stream) {
  return is_terminal(stream) && environment_variable("NO_COLOR").empty() &&
         environment_variable("TERM") != "dumb";
}

int columns(std::FILE* stream) {
  winsize size{};
  return ::ioctl(::fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : reading_width;
}

Interruption::Interruption() {
  const sigset_t signals = stop_signals();
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  listener_ = std::thread([this, signals] {
    int signal = 0;
    ::sigwait(&signals, &signal);
    stop_.request_stop();
  });
}

Interruption::~Interruption() {
  ::pthread_kill(listener_.native_handle(), SIGINT);
  listener_.join();
  const sigset_t signals = stop_signals();
  ::pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

}  // namespace stridelab::cli
