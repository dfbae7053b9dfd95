#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "analysis/detail_budget.hpp"
#include "compile/compiler.hpp"
#include "device/device.hpp"
#include "recording/recording.hpp"

namespace stridelab {

struct Repairs;
struct Card;

/// Replaces the shape of one kernel's launches. An absent grid or block stays the program's own.
struct ShapeOverride {
  std::string kernel;  ///< Empty for the first of the student's kernels to be launched.
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
};

/// The options with which the user can raise limits, for messages to name. They are empty where the user has
/// no such option, as in the window or in a lesson's check.
struct LimitOptions {
  std::string_view instructions;
  std::string_view host_time;
};

struct Limits {
  /// Warp instructions for one launch. By default it is stopped only once its blocks have stopped ending.
  std::uint64_t instructions = UINT64_MAX;
  /// Processor time that the host code may use. Waiting for the device or for input does not count. The
  /// default leaves room for checking a product of 2048 × 2048 matrices with a plain loop.
  std::chrono::milliseconds host_time{900'000};
  /// Where output is captured: how long the host code may be idle, and how much it may print.
  std::chrono::milliseconds host_idle_time{60'000};
  std::uint64_t output_bytes = std::uint64_t{4} << 20;
  std::uint64_t calls = 2'000'000;
  LimitOptions options;
};

/// Failures that the lab causes on purpose, to see whether the program notices. They raise no findings.
/// Allocations and launches are counted from 0.
struct InjectedFailures {
  std::optional<std::uint32_t> allocation;  ///< Returns cudaErrorMemoryAllocation.
  std::optional<std::uint32_t> launch;      ///< Is refused, as for a bad shape.
  std::optional<std::uint32_t> kernel;      ///< Runs, and then later calls return cudaErrorIllegalAddress.
  std::optional<CallId> call;               ///< Returns cudaErrorInvalidValue, if it is a call of `function`.
  std::string function;
};

/// What a lesson's hook is shown of a launch.
struct Launching {
  const Launch& launch;
  const std::vector<Buffer>& buffers;
  std::span<const std::byte> parameters;
  std::vector<Place> pointers;                 ///< Where its arguments point, in order.
  std::vector<const Allocation*> allocations;  ///< All that are live.
  /// Changes the device's memory, as a copy from the host would.
  std::function<void(Place, std::span<const std::byte>)> write;
};

/// Lets a lesson's checks take part in a run.
struct LessonHooks {
  /// May change the array, which the program then sees.
  using ArrayHook = std::function<void(const std::string& name, const ElementType&, std::span<std::byte>)>;
  using LaunchHook = std::function<void(const Launching&)>;

  ArrayHook input;       ///< At lab::input, after the header's own data has been written.
  ArrayHook result;      ///< At lab::result, after the array has been recorded.
  LaunchHook launching;  ///< Just before a kernel starts.
  LaunchHook launched;   ///< Just after it has ended.
  /// Before a call returns to the program. A finding that it gives ends the run there.
  std::function<std::optional<Finding>(const Recording&)> returning;
  /// After a kernel's store or atomic to an allocation. It may change the memory, as a faulty chip would.
  std::function<void(const Access&, const Allocation&)> stored;
};

struct Progress {
  std::string_view kernel;  ///< Or a library's function. It is empty while neither is running.
  std::uint64_t launch = 0;
  std::uint64_t blocks_done = 0;
  std::uint64_t blocks = 0;
  /// Once the run has turned out to be long: how long it is estimated to take, and what would be quick.
  std::string_view forecast;
  bool is_news = false;  ///< The forecast says more than the earlier ones did, so it is worth printing.
};

struct RunOptions {
  /// Makes the device. Empty for the simulator.
  std::function<std::unique_ptr<Device>(DeviceContext)> make_device;
  /// The card that the simulator stands for. With none, it is the small fixed device that lessons are checked
  /// on, so that no mark depends on a card.
  std::shared_ptr<const Card> card;
  /// Whether to find out how long the work takes, and to have the program's clocks tell that time. The
  /// simulator then estimates it, if there is a `card`, and a GPU measures it. Checks leave this off.
  bool estimates = false;
  std::uint64_t seed = 0;
  unsigned threads = 0;  ///< For the simulator; 0 for one on each core. No result depends on it.
  /// Whether work that repeats earlier work is given that work's results. The Recording is the same either
  /// way.
  bool skips_repeats = true;
  std::map<std::string, std::int64_t> parameters;  ///< For lab::param.
  ShapeOverride shape;

  std::vector<std::string> arguments;
  std::string input_text;  ///< The program's standard input, if `capture_output` is true.
  /// If false the program uses the lab's own standard streams.
  bool capture_output = true;
  /// If this is given, it receives the captured standard output by itself. The Recording still has both
  /// streams.
  std::string* standard_output = nullptr;
  std::filesystem::path folder;      ///< Where the program starts; empty for the lab's own.
  std::vector<std::string> wrapper;  ///< A command that the program is run under, such as a sandbox.

  Limits limits;
  DetailBudget detail;
  InjectedFailures failures;
  const Repairs* repairs = nullptr;
  LessonHooks hooks;
  std::function<void(const Progress&)> progress;  ///< Called now and then, on the calling thread.
  std::function<void(CallId)> skipped;            ///< Called for each repeat that is not run again.
};

/// Runs a program to its end. Whatever the program does, this returns its Recording; it throws an Error only
/// if the run cannot start. Several runs may go on at once, on different threads.
Recording run_program(const Program& program, const RunOptions& options, const std::stop_token& stop = {});

}  // namespace stridelab
