#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "libraries/estimate.hpp"
#include "runtime/library_operands.hpp"
#include "runtime/runtime.hpp"

namespace stridelab::runtime {

/// One run of the work of a library's call. A routine asks this for each of its operands, and then computes.
/// The operands get the checks that a kernel's accesses would, and make up the work's footprint.
class LibraryRun {
 public:
  enum class Use : std::uint8_t { none, read, write, update };

  LibraryRun(Runtime& runtime, CallId call) : runtime_(runtime), listed_{.call = call} {}

  /// Returns each matrix of the operand's batch, transposed if the routine uses it so.
  std::vector<Matrix> batch(const Operand& operand, Use use);
  Matrix read(const Operand& operand) { return batch(operand, Use::read).front(); }
  Matrix write(const Operand& operand) { return batch(operand, Use::write).front(); }
  Matrix update(const Operand& operand) { return batch(operand, Use::update).front(); }
  Number value(const Factor& factor);

  /// Reports a race if the last operand, which is written, shares any memory with an earlier one that is
  /// read, apart from `allowed`.
  void require_separate_output(std::string_view allowed = {});

  /// Calls `arithmetic`, unless an operand has made the work fail. It is the last thing that a routine does.
  void compute(std::string formula, libraries::Workload workload, const std::function<void()>& arithmetic);
  /// Computes a batch of products, unless they repeat earlier ones.
  void multiply(std::size_t count, const std::function<libraries::Product(std::size_t)>& product);

  /// Adds the work to the Recording.
  Footprint finish();

 private:
  struct ByBuffer {
    bool operator()(const Allocation* a, const Allocation* b) const { return a->buffer < b->buffer; }
  };
  struct Touched {
    Operand operand;
    Use use = Use::none;
    std::map<const Allocation*, ByteSet, ByBuffer> bytes;
  };

  std::vector<std::uint64_t> addresses_in(const Operand& operand);
  Matrix locate(Touched& touched, std::uint64_t address, std::int64_t place);
  const Allocation* usable_allocation(const Touched& touched, std::uint64_t address);
  void check_is_set(const Touched& touched, const Allocation& allocation, const ByteSet& bytes);
  void report(Finding finding);
  Footprint footprint() const;
  void fault(cudaError_t error);

  Runtime& runtime_;
  LibraryCall listed_;
  std::vector<Touched> touched_;
  std::vector<Finding> findings_;
  double bytes_ = 0;
  bool has_failed_ = false;
};

/// Puts the caller's work in a stream. If the host waits, as for a result in its own memory, the call returns
/// only once the work has ended.
void submit_library_work(Runtime& runtime, Handle stream, std::function<void(LibraryRun&)> routine,
                         bool host_waits = false);

/// Reads a factor now, unless it is in device memory.
Factor read_factor(Runtime& runtime, const Operand& operand, bool is_on_device);

/// Stores a result in the program's host memory.
void store_on_host(Runtime& runtime, const Operand& result, Number number);

/// Fails the call with an api-error finding. The Recording keeps the operands, so that they can be drawn as
/// the program described them.
[[noreturn]] void refuse_library_call(Runtime& runtime, std::span<const Operand> operands, ApiError error);

}  // namespace stridelab::runtime
