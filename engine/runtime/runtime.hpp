#pragma once

#include <map>
#include <memory>

#include "runtime/fill_findings.hpp"
#include "runtime/host/names.hpp"
#include "runtime/host/process.hpp"
#include "runtime/host_guard.hpp"
#include "runtime/host_values.hpp"
#include "runtime/kernels.hpp"
#include "runtime/memory_accounts.hpp"
#include "runtime/objects.hpp"
#include "runtime/polling.hpp"
#include "runtime/progress_meter.hpp"
#include "runtime/repairer.hpp"
#include "runtime/repeats.hpp"
#include "runtime/short_downloads.hpp"
#include "runtime/snapshots.hpp"
#include "runtime/time/run_clock.hpp"
#include "runtime/unset_on_host.hpp"
#include "timing/estimator.hpp"

namespace stridelab::runtime {

class LaunchFamily;

/// A pointer in the program's process.
template <class T>
struct Remote {
  std::uint64_t address = 0;

  explicit operator bool() const { return address != 0; }
  Remote operator+(std::uint64_t count) const { return {address + count * sizeof(T)}; }
};

/// The call that is being served.
struct Caller {
  std::uint32_t thread = 0;
  bool per_thread_stream = false;  ///< The program was compiled with a default stream for each thread.
  Stack stack;
  Call call;  ///< The call as it is known so far. It is recorded like this if it fails early.
  std::optional<CallId> recorded;
};

struct ErrorState {
  std::map<std::uint32_t, cudaError_t> last;  ///< By host thread.
  cudaError_t late = cudaSuccess;             ///< A kernel has failed, and the host has yet to wait for it.
  cudaError_t sticky = cudaSuccess;
  bool ever_stuck = false;
  bool any_returned = false;
  bool crash_explained = false;  ///< The host code crashed, and a finding already says why.
};

/// What kernels have printed, which the host sees only once it waits.
struct DeviceText {
  struct Piece {
    CallId call = 0;
    std::string output;
    std::string errors;
  };
  std::vector<Piece> pieces;
  std::size_t bytes = 0;
  std::map<std::string, std::uint64_t> strings;  ///< The addresses of the texts that kernels have asked for.
};

/// A buffer in the program's process through which the lab hands it text.
struct TextArea {
  std::uint64_t address = 0;                     ///< Zero until the client has said hello.
  std::map<std::string, std::uint64_t> strings;  ///< The addresses of the strings that have been left there.
};

/// The state of one run, which the functions in api/ act on.
struct Runtime {
  Runtime(const Program& compiled, const RunOptions& chosen, const std::stop_token& token);
  ~Runtime();

  /// Reads a value from the program's memory, or fails the call if the pointer is invalid.
  template <class T>
  T load(Remote<T> pointer) const {
    const std::optional<T> value = host.read<T>(pointer.address);
    if (!value) fail_for_pointer(pointer.address);
    return *value;
  }
  template <class T>
  void store(Remote<T> pointer, const std::type_identity_t<T>& value) {
    if (!host.write(pointer.address, std::as_bytes(std::span(&value, 1)))) fail_for_pointer(pointer.address);
  }
  std::string load_string(Remote<char> pointer) const;
  [[noreturn]] static void fail_for_pointer(std::uint64_t address);

  /// Adds a call to the Recording.
  CallId record(Call call);
  CallId record() { return record(caller.call); }
  /// Reports a finding, at the caller's line unless it has its own.
  void report(Finding finding);

  /// The card that the simulator stands for. Null on a real GPU and in a lesson's check.
  const Card* card() const { return options.make_device ? nullptr : options.card.get(); }
  /// Whether launches are to be estimated for `card()`.
  bool estimates() const { return options.estimates && card() != nullptr; }

  /// Whether two pieces of work, or work and host code, could use the same memory at once. They cannot if
  /// there is only the default stream, and no memory that both sides can reach.
  bool work_can_overlap() const;

  /// Call this before the lab itself writes to an allocation.
  void prepare_write(const Allocation& allocation, ByteRange bytes) {
    memory.touch(allocation, bytes);
    repeats.changed(allocation.buffer);
  }

  /// Sends an order, with the time by which the program's clock has to advance.
  void send(Order order);
  /// Has the client carry out an order, and serves whatever it sends meanwhile. Gives its errno.
  std::uint64_t command(const Order& order);
  /// Maps a pinned or managed allocation into the program.
  bool share(const Allocation& allocation);

  const Program& program;
  const RunOptions& options;
  std::stop_token stop;

  Recording recording;
  Memory memory;
  ProgramProcess process;
  ProgramMemory host;
  HostSymbols symbols;
  Names names;
  Analyses analyses;
  Snapshots snapshots;
  HostValues host_values{*this, options.detail.host_values};

  Objects objects;
  std::unique_ptr<Device> device;
  std::optional<timing::Estimator> estimator;  ///< Present if `estimates()`.
  Kernels kernels;
  Timeline timeline;
  PendingWork pending;
  HostGuard guard;
  RunClock clock{*this};
  Polling polling;
  UnsetOnHost unset_on_host{*this};
  ShortDownloads short_downloads{*this};
  std::vector<SuspectFill> suspect_fills;
  Repairer repairer{*this};
  Repeats repeats{*this};
  ProgressMeter progress{options, recording};
  /// Present while the lab runs a launch whose kernel can make CUDA calls, and that launch's descendants.
  std::unique_ptr<LaunchFamily> family;

  /// Answers one message. It is set by the server, which knows the functions in api/.
  std::function<void(const Message&)> serve;
  TextArea text_area;
  bool in_callback = false;
  Caller caller;
  ErrorState errors;
  DeviceText device_text;
  MemoryAccounts accounts;
};

}  // namespace stridelab::runtime
