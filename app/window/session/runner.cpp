#include "window/session/runner.hpp"

#include <fmt/format.h>

#include "runtime/run.hpp"
#include "support/words.hpp"

namespace stridelab::window {
namespace {

using namespace std::chrono_literals;

RunOptions options_for(const RunSettings& settings, Runner::Patience patience) {
  RunOptions options{.seed = settings.seed,
                     .parameters = settings.parameters,
                     .shape = {settings.kernel, settings.grid, settings.block}};
  if (patience == Runner::Patience::lesson) {
    options.limits.instructions = 100'000'000;
    options.limits.host_time = 4s;
    options.limits.host_idle_time = 10s;
  }
  return options;
}

}  // namespace

Runner::Runner(std::filesystem::path file, Patience patience, const Wake& wake)
    : file_(std::move(file)),
      patience_(patience),
      compiler_(wake, [this](const std::string& message) { problem_ = message; }),
      runner_(wake, [this](const std::string& message) { problem_ = message; }) {}

void Runner::build() {
  runner_.abandon();
  const CompileRequest request{.files = {file_}, .optimized = settings_.optimized};
  compiler_.submit([this, request](const Worker::Signals& signals) -> Worker::Finish {
    Compilation compilation = compile(request, signals.stop);
    if (signals.stop.stop_requested()) return [this] { compilation_ = {}; };
    return [this, compilation = std::move(compilation)] {
      compilation_ = compilation;
      failed_to_compile_ = !compilation_.program;
      problem_.clear();
      ++builds_;
      if (compilation_.program) start_run({});
    };
  });
}

void Runner::adopt(const RunSettings& settings) {
  if (settings.card != settings_.card || settings.optimized != settings_.optimized) {
    make_device_ = settings.card ? gpu_maker({.card = *settings.card, .timed = settings.optimized}) : nullptr;
  }
  settings_ = settings;
}

void Runner::set(const RunSettings& settings) {
  if (settings == settings_) return;
  const bool other_build = settings.optimized != settings_.optimized;
  adopt(settings);
  if (builds_ == 0 && !compiler_.busy()) return;
  if (other_build || (!compilation_.program && !failed_to_compile_ && !compiler_.busy())) {
    build();
  } else if (compilation_.program && !compiler_.busy()) {
    start_run(400ms);
  }
}

Worker::Finish Runner::finish_with(Recording recording, const Worker::Signals& signals) {
  if (signals.abandoned.stop_requested()) return nullptr;
  return [this, replay = std::make_shared<const views::Replay>(std::move(recording), signals.abandoned)] {
    replay_ = replay;
    problem_.clear();
    ++runs_;
  };
}

void Runner::start_run(Clock::duration patience) {
  RunOptions options = options_for(settings_, patience_);
  options.make_device = make_device_;
  options.folder = file_.parent_path();
  const auto report = [this](std::string words) {
    const std::lock_guard lock(progress_mutex_);
    progress_ = std::move(words);
  };
  options.progress = [report](const Progress& progress) {
    report(fmt::format(" {}: block {} of {}", progress.kernel, grouped(progress.blocks_done),
                       grouped(progress.blocks)));
  };
  runner_.submit(
      [this, report, options, program = *compilation_.program](const Worker::Signals& signals) {
        report("");
        return finish_with(run_program(program, options, signals.stop), signals);
      },
      patience);
}

void Runner::show(std::function<Recording()> fetch, const RunSettings& settings) {
  adopt(settings);
  runner_.submit([this, fetch = std::move(fetch)](const Worker::Signals& signals) {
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

std::string Runner::activity() const {
  if (compiler_.busy()) return "Compiling…";
  const std::lock_guard lock(progress_mutex_);
  return runner_.busy() ? "Running" + progress_ + "…" : "";
}

}  // namespace stridelab::window
