#include "runtime/forecast.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "support/words.hpp"

namespace stridelab::runtime {
namespace {

constexpr Seconds first_forecast{1.5};
constexpr Seconds quick_time{2};
/// One piece of work that takes this long is forecast by itself.
constexpr Seconds long_work_time{3};
/// How long something must have gone on before anything is said of it.
constexpr Seconds shortest_observation{0.4};
constexpr Seconds shortest_silence{1};
constexpr std::uint64_t few_calls = 10;

/// Rounds to two significant digits.
std::uint64_t round_figure(double number) {
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(std::max(number, 1.0))) - 1));
  return static_cast<std::uint64_t>(std::clamp(std::round(number / unit) * unit, 1.0, 1e18));
}

std::string rough_time(Seconds time) {
  constexpr double minute = 60;
  constexpr double hour = 60 * minute;
  constexpr double day = 24 * hour;
  const double seconds = time.count();
  if (seconds < 2 * minute) return counted(round_figure(seconds), "second");
  if (seconds < 2 * hour) return counted(round_figure(seconds / minute), "minute");
  return seconds < 2 * day ? counted(round_figure(seconds / hour), "hour")
                           : counted(round_figure(seconds / day), "day");
}

/// A problem that would be quick.
struct SmallerProblem {
  double factor;  ///< How many times less work it is.
  std::string advice;
};

/// Finds a grid with at most 1/`factor` of the launch's blocks. There is no advice if it has too few for
/// that.
SmallerProblem smaller_grid(const Launch& launch, double factor) {
  const std::array<std::uint64_t, 3> grid = {launch.grid.x, launch.grid.y, launch.grid.z};
  const std::array<std::uint64_t, 3> block = {launch.block.x, launch.block.y, launch.block.z};
  const auto blocks = static_cast<double>(launch.grid.count());
  if (blocks < factor) return {static_cast<double>(round_figure(factor)), ""};
  std::array<std::uint64_t, 3> smaller = grid;
  const auto reached = [&] { return blocks / static_cast<double>(smaller[0] * smaller[1] * smaller[2]); };
  while (reached() < factor) {
    for (std::uint64_t& extent : smaller) extent = std::max<std::uint64_t>(1, std::bit_ceil(extent) / 2);
  }
  const auto threads = [&](const std::array<std::uint64_t, 3>& counts) {
    std::vector<std::string> extents;
    for (std::size_t axis = 0; axis < grid.size(); ++axis) {
      if (grid[axis] * block[axis] > 1) extents.push_back(grouped(counts[axis] * block[axis]));
    }
    return fmt::format("{}", fmt::join(extents, " × "));
  };
  return {reached(), fmt::format(": try a problem for {} threads in place of {}, with no more work for each",
                                 threads(smaller), threads(grid))};
}

SmallerProblem smaller_matrices(double factor) {
  const double side = std::ceil(std::cbrt(factor));
  return {side * side * side, fmt::format(": try matrices whose sides are 1/{} as long", side)};
}

Forecast forecast_long_work(const RunStanding::Work& work, Seconds total) {
  const double factor = std::ceil(total / quick_time);
  const SmallerProblem smaller =
      work.launch != nullptr ? smaller_grid(*work.launch, factor) : smaller_matrices(factor);
  return {
      Forecast::Kind::long_work,
      fmt::format("{} is estimated to take about {} in the lab. With 1/{} of the work it would be quick{}.",
                  work.launch != nullptr ? spelling(*work.launch) : work.function, rough_time(total),
                  grouped(static_cast<std::uint64_t>(std::llround(smaller.factor))), smaller.advice),
      total};
}

Forecast forecast_silent_work(const RunStanding::Work& work) {
  if (work.launch == nullptr) {
    return {
        Forecast::Kind::long_blocks,
        fmt::format("{} may take long, and the lab has no estimate until it has read the matrices. Smaller "
                    "ones would be quick.",
                    work.function)};
  }
  return {Forecast::Kind::long_blocks,
          fmt::format("{} may take long, and the lab has no estimate until a block ends. One block is taking "
                      "more than a second. To be quick, each thread needs less work.",
                      spelling(*work.launch))};
}

std::optional<Forecast> forecast_count(const RunStanding::Count& count, std::string_view noun) {
  const std::optional<double> pace = count.pace.per_second(shortest_observation);
  if (!pace) return std::nullopt;
  const double example = std::pow(10, std::ceil(std::log10(10.0 * static_cast<double>(count.so_far))));
  const std::uint64_t quick = round_figure(*pace * quick_time.count());
  return Forecast{
      Forecast::Kind::many_calls,
      fmt::format(
          "The program has made {} so far, and the lab cannot know how many will follow. At this pace, "
          "{} are estimated to take about {}. {}",
          counted(count.so_far, noun), grouped(round_figure(example)), rough_time(Seconds(example / *pace)),
          quick < few_calls ? "To be quick, each needs a smaller problem."
                            : fmt::format("Up to about {} would be quick.", grouped(quick)))};
}

/// The first few launches say nothing of the pace of the rest. They include the start of a GPU's driver, and
/// the lab runs a launch in full more than once before it skips its repeats.
std::optional<Forecast> forecast_launches(const RunStanding& run) {
  if (run.launches.so_far >= few_calls) return forecast_count(run.launches, "launch");
  if (!run.launches.pace.per_second(shortest_observation)) return std::nullopt;
  return Forecast{Forecast::Kind::few_launches,
                  fmt::format("The program has made {} in about {}. That is too few for an estimate, and the "
                              "lab cannot know how many will follow.",
                              counted(run.launches.so_far, "launch"), rough_time(run.time))};
}

Forecast forecast_host_code(const RunStanding& run) {
  std::string text = fmt::format(
      "The host code has been computing for {}, and the lab cannot see how far it has to go. As a rough "
      "estimate, a loop with the lab's checks makes 100 million passes in about a second, so a reference "
      "product of 512 × 512 matrices is quick, and one of 2048 × 2048 takes minutes. If yours has far less "
      "to do, look for a loop whose condition stays true.",
      rough_time(run.host_stretch));
  if (run.host_limit < std::chrono::days(1))
    text += fmt::format(" The lab stops host code after {}.", rough_time(run.host_limit));
  return {Forecast::Kind::host_code, std::move(text)};
}

}  // namespace

void Pace::add(Seconds time, double amount) {
  if (!points_.empty() && points_.back().amount == amount) return;
  points_.push_back({time, amount});
  while (points_.size() > 2 && points_[1].time <= time / 2) points_.pop_front();
}

std::optional<double> Pace::per_second(Seconds shortest) const {
  if (points_.empty() || points_.back().time - points_.front().time < shortest) return std::nullopt;
  const double growth = points_.back().amount - points_.front().amount;
  if (growth <= 0) return std::nullopt;
  return growth / (points_.back().time - points_.front().time).count();
}

std::optional<Forecast> forecast(const RunStanding& run) {
  if (run.time < first_forecast) return std::nullopt;
  if (run.host_stretch >= shortest_silence) return forecast_host_code(run);
  if (const std::optional<RunStanding::Work>& work = run.work) {
    if (const std::optional<double> pace = work->pace.per_second(shortest_observation)) {
      const Seconds total = work->time + Seconds((1 - work->share) / *pace);
      // The start of a launch is slow, even where that comes late in the run.
      if (total >= long_work_time)
        return work->time >= shortest_silence ? std::optional(forecast_long_work(*work, total))
                                              : std::nullopt;
    } else if (work->time - work->pace.last_change() >= shortest_silence) {
      return forecast_silent_work(*work);
    }
  }
  constexpr std::uint64_t most_calls_for_a_launch = 20;
  if (run.launches.so_far * most_calls_for_a_launch >= run.calls.so_far) return forecast_launches(run);
  // A few calls that allocate and fill large arrays are no loop.
  constexpr std::uint64_t fewest_calls_of_a_loop = 100;
  return run.calls.so_far >= fewest_calls_of_a_loop ? forecast_count(run.calls, "CUDA call") : std::nullopt;
}

}  // namespace stridelab::runtime
