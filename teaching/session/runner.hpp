#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "compile/compiler.hpp"
#include "runtime/run.hpp"
#include "session/snapshot.hpp"
#include "session/worker.hpp"

namespace stridelab::session {

/// Compiles and runs one program in the background, or loads one recording. Its last run stays until the
/// next is ready.
class Runner {
 public:
  Runner(Subject subject, const Wake& wake);

  void start();
  /// Runs the program again if the settings have changed. Before the first `start` it only stores them, and
  /// for a recording it does nothing.
  void set(const RunSettings& settings);
  /// Shows a run that was made elsewhere, such as by a check. `fetch` is called on the worker's thread, and
  /// `settings` must be those of that run.
  void show(std::function<Recording()> fetch, const RunSettings& settings);
  void stop();
  /// Collects a finished compilation or run. Returns true if one has ended.
  bool update();

  const Subject& subject() const { return subject_; }
  const std::filesystem::path& file() const { return subject_.path; }
  /// Returns the state without its `activity`, which changes from moment to moment. `snapshot` includes it.
  const RunState& state() const { return state_; }
  RunState snapshot() const;
  bool compiling() const { return compiler_.busy(); }
  bool busy() const { return compiler_.busy() || runner_.busy(); }
  Activity activity() const;
  /// Returns the options for a run with the current settings. The caller must set the device.
  RunOptions run_options() const;
  CompileRequest compile_request() const;

 private:
  void adopt(const RunSettings& settings);
  void report(std::string words, std::optional<float> share = {}, std::string_view forecast = {});
  void start_run(SessionClock::duration grace_period);
  Worker::Finish finish_with(Recording recording, const Worker::Signals& signals);

  Subject subject_;
  RunState state_;
  std::optional<Program> program_;
  DeviceMaker make_device_;  ///< Kept from run to run, since it keeps the card open.
  mutable std::mutex progress_mutex_;
  Activity progress_{"Running…"};
  SessionClock::time_point run_started_;
  // The workers are declared last, so that they are destroyed, and their jobs end, before the members they
  // use.
  Worker compiler_;
  Worker runner_;
};

}  // namespace stridelab::session
