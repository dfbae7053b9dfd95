#include "session/runner.hpp"

#include <fmt/format.h>

#include "cards/card.hpp"
#include "course/case_run.hpp"
#include "course/lesson_build.hpp"
#include "course/run_limits.hpp"
#include "storage/recording_file.hpp"
#include "support/words.hpp"

namespace stridelab::session {

using namespace std::chrono_literals;

namespace {

int capability_for(const RunSettings& settings) {
  if (settings.card) return settings.real_capability.value_or(oldest_capability);
  return settings.simulated_card ? settings.simulated_card->capability() : default_card_capability;
}

bool builds_alike(const RunSettings& one, const RunSettings& other) {
  return one.optimized == other.optimized && capability_for(one) == capability_for(other);
}

}  // namespace

Runner::Runner(Subject subject, const Wake& wake)
    : subject_(std::move(subject)),
      compiler_(wake, [this](const std::string& message) { state_.problem = message; }),
      runner_(wake, [this](const std::string& message) { state_.problem = message; }) {}

void Runner::start() {
  if (subject_.is_recording) return show([path = file()] { return load_recording(path); }, {});
  if (subject_.is_header) return;
  runner_.abandon();
  compiler_.submit([this, request = compile_request()](const Worker::Signals& signals) -> Worker::Finish {
    Compilation compilation = subject_.lesson != nullptr
                                  ? compile_for_lesson(*subject_.lesson, request, signals.stop)
                                  : compile(request, signals.stop);
    const bool stopped = signals.stop.stop_requested();
    if (stopped) compilation = {};
    return [this, stopped, compilation = std::move(compilation)] {
      program_ = compilation.program;
      state_.diagnostics = compilation.diagnostics;
      state_.compiler_log = compilation.log;
      if (stopped) return;
      state_.files = compilation.files;
      state_.failed_to_compile = !program_;
      state_.problem.clear();
      ++state_.builds;
      if (program_) start_run({});
    };
  });
}

void Runner::adopt(const RunSettings& settings) {
  if (settings.card != state_.settings.card || settings.optimized != state_.settings.optimized) {
    make_device_ = settings.card ? gpu_maker({.card = *settings.card, .timed = settings.optimized}) : nullptr;
  }
  state_.settings = settings;
}

void Runner::set(const RunSettings& settings) {
  if (settings == state_.settings || subject_.is_recording) return;
  const bool other_build = !builds_alike(settings, state_.settings);
  adopt(settings);
  if (state_.builds == 0 && !compiler_.busy()) return;
  if (other_build || (!program_ && !state_.failed_to_compile && !compiler_.busy())) {
    start();
  } else if (program_ && !compiler_.busy()) {
    start_run(400ms);
  }
}

Worker::Finish Runner::finish_with(Recording recording, const Worker::Signals& signals) {
  if (signals.abandoned.stop_requested()) return nullptr;
  report("Drawing…");
  if (subject_.hides_source) {
    for (SourceFile& source : recording.sources)
      source.text = "// This program's code is left out until every step of the lesson has passed.\n";
  }
  return [this, replay = std::make_shared<const views::Replay>(std::move(recording), signals.abandoned)] {
    state_.replay = replay;
    state_.problem.clear();
    ++state_.runs;
  };
}

CompileRequest Runner::compile_request() const {
  CompileRequest request = subject_.recipe;
  request.files = subject_.more_files;
  request.files.insert(request.files.begin(), file());
  request.optimized = state_.settings.optimized;
  request.capability = capability_for(state_.settings);
  request.prepares_estimates = !state_.settings.card;
  return request;
}

RunOptions Runner::run_options() const {
  RunOptions options{.card = state_.settings.simulated_card,
                     .estimates = true,
                     .seed = state_.settings.seed,
                     .parameters = state_.settings.parameters,
                     .shape = {state_.settings.kernel, state_.settings.grid, state_.settings.block},
                     .arguments = state_.settings.arguments,
                     .input_text = state_.settings.input,
                     .folder = subject_.working_folder()};
  if (subject_.lesson != nullptr) options.limits = shown_run_limits(*subject_.lesson, options.parameters);
  return options;
}

void Runner::report(std::string words, std::optional<float> share, std::string_view forecast) {
  const std::lock_guard lock(progress_mutex_);
  progress_ = {.words = std::move(words), .share = share, .forecast = std::string(forecast)};
}

void Runner::start_run(SessionClock::duration grace_period) {
  RunOptions options = run_options();
  options.make_device = make_device_;
  options.progress = [this](const Progress& progress) {
    if (progress.blocks == 0) return report("Running…", std::nullopt, progress.forecast);
    const std::string launch = progress.launch > 0 ? ", launch " + grouped(progress.launch + 1) : "";
    report(fmt::format("Running {}{}: {} of {} done", progress.kernel, launch, grouped(progress.blocks_done),
                       counted(progress.blocks, "block")),
           static_cast<float>(progress.blocks_done) / progress.blocks, progress.forecast);
  };
  run_started_ = SessionClock::now();
  runner_.submit(
      [this, options, program = *program_](const Worker::Signals& signals) {
        report("Running…");
        return finish_with(subject_.lesson != nullptr
                               ? run_for_lesson(*subject_.lesson, program, options, signals.stop)
                               : run_program(program, options, signals.stop),
                           signals);
      },
      grace_period);
}

void Runner::show(std::function<Recording()> fetch, const RunSettings& settings) {
  // If the settings call for another build, drop the compiled program, so that the next run compiles it
  // again.
  if (!builds_alike(settings, state_.settings)) program_.reset();
  adopt(settings);
  run_started_ = SessionClock::now();
  runner_.submit([this, fetch = std::move(fetch)](const Worker::Signals& signals) {
    report("Loading…");
    return finish_with(fetch(), signals);
  });
}

void Runner::stop() {
  compiler_.stop();
  runner_.stop();
}

bool Runner::update() {
  const bool compiled = compiler_.poll();
  return runner_.poll() || compiled;
}

RunState Runner::snapshot() const {
  RunState state = state_;
  state.activity = activity();
  return state;
}

Activity Runner::activity() const {
  if (compiler_.busy()) return {"Compiling…"};
  if (!runner_.busy()) return {};
  const std::lock_guard lock(progress_mutex_);
  return {progress_.words, progress_.share, SessionClock::now() - run_started_, progress_.forecast};
}

}  // namespace stridelab::session
