#include "runtime/progress_meter.hpp"

#include <algorithm>
#include <utility>

namespace stridelab::runtime {
namespace {

constexpr Seconds report_interval{0.05};
/// A longer pause between two pieces of work happens only once, as when the lab waits for the optimised
/// build. It says nothing of the run's pace.
constexpr Seconds longest_counted_pause{0.2};

}  // namespace

ProgressMeter::ProgressMeter(const RunOptions& options, const Recording& recording)
    : options_(options), recording_(recording), run_{.host_limit = options.limits.host_time} {}

ProgressMeter::Running::Running(ProgressMeter& meter, LaunchId launch) : Running(meter, "") {
  meter.run_.work->launch = &meter.recording_.launches[launch];
  meter.progress_ = {meter.run_.work->launch->kernel, launch, 0, meter.run_.work->launch->grid.count()};
}

ProgressMeter::Running::Running(ProgressMeter& meter, std::string function) : meter_(meter) {
  meter.advance();
  meter.run_.host_stretch = {};
  meter.run_.work = {.function = std::move(function)};
  meter.progress_ = {meter.run_.work->function};
}

// A front end that has shown this work's progress is told that it is over, before the program can print.
ProgressMeter::Running::~Running() {
  meter_.advance();
  const bool was_long = meter_.run_.work->time >= report_interval;
  meter_.run_.work.reset();
  meter_.progress_ = {};
  if (was_long && meter_.options_.progress) meter_.report();
}

Seconds ProgressMeter::take_elapsed() {
  const Clock::time_point now = Clock::now();
  return now - std::exchange(last_reading_, now);
}

void ProgressMeter::advance() {
  if (!options_.progress) return;
  const Seconds elapsed = take_elapsed();
  run_.time += run_.work ? elapsed : std::min(elapsed, longest_counted_pause);
  if (run_.work) run_.work->time += elapsed;
}

void ProgressMeter::blocks_ended(std::uint64_t blocks, bool is_traced) {
  // Traced blocks are many times slower than the rest, so their pace is forgotten once the trace is full.
  if (std::exchange(was_traced_, is_traced) && !is_traced) {
    advance();
    run_.work->pace = {};
    next_report_ = run_.time;
  }
  progress_.blocks_done = blocks;
  share_done(static_cast<double>(blocks) / static_cast<double>(progress_.blocks));
}

void ProgressMeter::share_done(double share) {
  if (!options_.progress) return;
  advance();
  if (run_.time < next_report_) return;
  run_.work->share = share;
  run_.work->pace.add(run_.work->time, share);
  report();
}

void ProgressMeter::between_work(HostActivity host) {
  // A system that does not let the lab write to the program has it wait for the client within some work.
  if (run_.work) return;
  if (host == HostActivity::waiting) {
    take_elapsed();
    return;
  }
  const Seconds before = run_.time;
  advance();
  run_.host_stretch = host == HostActivity::computing ? run_.host_stretch + (run_.time - before) : Seconds{};
  if (run_.time >= next_report_) report();
}

void ProgressMeter::report() {
  next_report_ = run_.time + report_interval;
  const auto count = [&](RunStanding::Count& counted, std::uint64_t so_far) {
    counted.so_far = so_far;
    if (so_far > 0) counted.pace.add(run_.time, static_cast<double>(so_far));
  };
  count(run_.launches, recording_.launches.size() + recording_.library_calls.size());
  count(run_.calls, recording_.calls.size());
  Progress progress = progress_;
  const std::optional<Forecast> expected = forecast(run_);
  if (expected) {
    const auto [announced, is_first] = announced_.try_emplace(expected->kind);
    progress.forecast = expected->text;
    progress.is_news = is_first || expected->corrects(announced->second);
    if (progress.is_news) announced->second = expected->time;
  }
  options_.progress(progress);
}

}  // namespace stridelab::runtime
