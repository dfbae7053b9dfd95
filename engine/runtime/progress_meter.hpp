#pragma once

#include <map>

#include "runtime/forecast.hpp"
#include "runtime/host/process.hpp"

namespace stridelab::runtime {

/// Follows a run by the real clock, and tells RunOptions::progress how far it is and how long it will take.
class ProgressMeter {
 public:
  ProgressMeter(const RunOptions& options, const Recording& recording);

  /// Lasts while a launch or a library's product runs.
  class Running {
   public:
    Running(ProgressMeter& meter, LaunchId launch);
    Running(ProgressMeter& meter, std::string function);
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running();

   private:
    ProgressMeter& meter_;
  };

  void blocks_ended(std::uint64_t blocks, bool is_traced);
  void share_done(double share);
  /// Call this regularly while the lab is serving calls or waiting for them.
  void between_work(HostActivity host);

 private:
  using Clock = std::chrono::steady_clock;

  Seconds take_elapsed();
  void advance();
  void report();

  const RunOptions& options_;
  const Recording& recording_;
  RunStanding run_;
  Progress progress_;
  Clock::time_point last_reading_ = Clock::now();
  Seconds next_report_{};
  bool was_traced_ = false;
  std::map<Forecast::Kind, Seconds> announced_;  ///< With the latest estimate of each kind.
};

}  // namespace stridelab::runtime
