#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <string>

#include "recording/launch.hpp"

// What a long run says of the time that it will take. Nothing here reads a clock.
namespace stridelab::runtime {

using Seconds = std::chrono::duration<double>;

/// How fast an amount grows. Only the later half of the time counts, since work starts slowly: its first part
/// is traced, and runs on one thread.
class Pace {
 public:
  void add(Seconds time, double amount);
  /// Returns nothing until the amount has been seen to grow over at least `shortest`.
  std::optional<double> per_second(Seconds shortest) const;
  /// When the amount last changed.
  Seconds last_change() const { return points_.empty() ? Seconds{} : points_.back().time; }

 private:
  struct Point {
    Seconds time;
    double amount;
  };
  std::deque<Point> points_;
};

/// Where a run stands. Its times leave out any in which the program only waited.
struct RunStanding {
  /// A launch or a library's product that is running.
  struct Work {
    const Launch* launch = nullptr;  ///< Null for a product.
    std::string function;            ///< The library's.
    Seconds time{};
    double share = 0;  ///< How much of it is done.
    Pace pace;         ///< Of `share`.
  };
  struct Count {
    std::uint64_t so_far = 0;
    Pace pace;
  };

  Seconds time{};
  std::optional<Work> work;
  Seconds host_stretch{};  ///< How long host code has been running since its last call.
  Seconds host_limit{};
  Count launches;  ///< With libraries' calls.
  Count calls;
};

struct Forecast {
  enum class Kind : std::uint8_t { long_work, long_blocks, few_launches, many_calls, host_code };

  Kind kind = Kind::long_work;
  std::string text;
  Seconds time{};  ///< The estimate for long work.

  /// Whether a person who was told the estimate `earlier` should be told this one too.
  bool corrects(Seconds earlier) const { return time > 2 * earlier || earlier > 2 * time; }
};

/// Returns nothing while the run may still be quick.
std::optional<Forecast> forecast(const RunStanding& run);

}  // namespace stridelab::runtime
