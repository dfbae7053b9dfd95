#pragma once

#include <cstdio>
#include <stop_token>
#include <thread>

namespace stridelab::cli {

bool is_terminal(std::FILE* stream);
/// Whether text for this stream may have colours: it is a terminal, and NO_COLOR is not set.
bool wants_color(std::FILE* stream);
/// The terminal's width, or a width for reading if the stream is not one.
int columns(std::FILE* stream);

/// While this lives, Ctrl+C and SIGTERM request a stop, so that the lab can clean up and still report.
/// Make it before any other thread starts.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  std::stop_token token() const { return stop_.get_token(); }

 private:
  std::stop_source stop_;
  std::thread listener_;
};

}  // namespace stridelab::cli
