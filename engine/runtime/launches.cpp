#include "runtime/launches.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>

#include "analysis/data_flow.hpp"
#include "cards/card.hpp"
#include "compile/optimized_build.hpp"
#include "runtime/kernel_parameters.hpp"
#include "runtime/launch_hook.hpp"
#include "runtime/launch_limits.hpp"
#include "runtime/launch_repeat.hpp"
#include "runtime/nested/grid_calls.hpp"
#include "runtime/nested/grid_observer.hpp"
#include "runtime/store_hook.hpp"
#include "support/words.hpp"

namespace stridelab::runtime {
namespace {

/// nvcc turns a kernel's name into a host stub function, which the debug information places in the student's
/// file. The line of the launch is in the frame that calls the stub.
void skip_stub_frame(Runtime& runtime, std::uint64_t host_symbol) {
  Caller& caller = runtime.caller;
  const auto frame = std::ranges::find(caller.stack, host_symbol,
                                       [&](const Frame& at) { return runtime.symbols.at(at.pc).function; });
  if (frame == caller.stack.end()) return;
  caller.stack = Stack(frame + 1, caller.stack.end());
  caller.call.line = runtime.symbols.line_of(caller.stack);
}

std::vector<std::byte> read_parameters(Runtime& runtime, const KernelInfo& kernel,
                                       Remote<std::uint64_t> arguments) {
  std::vector<std::uint64_t> addresses(kernel.parameters.size());
  if (!runtime.host.read(arguments.address, std::as_writable_bytes(std::span(addresses)))) {
    Runtime::fail_for_pointer(arguments.address);
  }
  std::vector<std::byte> bytes;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const KernelParameter& parameter = kernel.parameters[i];
    bytes.resize(std::max<std::size_t>(bytes.size(), parameter.offset + parameter.size));
    if (!runtime.host.read(addresses[i], std::span(bytes).subspan(parameter.offset, parameter.size))) {
      fail(cudaErrorInvalidValue, fmt::format("Entry {} of its list of arguments points at nothing.", i),
           "The list holds the address of each argument, even of one that is a pointer.");
    }
  }
  return bytes;
}

std::vector<BufferId> buffers_among(Runtime& runtime, std::span<const std::byte> parameters) {
  std::vector<BufferId> buffers;
  for (const std::uint64_t word : possible_pointers(parameters)) {
    const Allocation* allocation = runtime.memory.nearest(word);
    if (allocation == nullptr || !allocation->holds(word, 0) ||
        std::ranges::count(buffers, allocation->buffer) > 0)
      continue;
    runtime.names.improve(*allocation, runtime.caller.stack);
    buffers.push_back(allocation->buffer);
  }
  return buffers;
}

LaunchId list_launch(Runtime& runtime, Launch launch, CallId call) {
  launch.call = call;
  runtime.recording.launches.push_back(std::move(launch));
  return *(runtime.recording.calls[call].launch = runtime.recording.launches.size() - 1);
}

[[noreturn]] void refuse(Runtime& runtime, const Launch& launch, ApiError error) {
  const LaunchId id = list_launch(runtime, launch, runtime.record());
  if (error.finding) error.finding->launch = id;
  throw std::move(error);
}

const Allocation* allocation_of(const Runtime& runtime, BufferId id) {
  const Buffer& buffer = runtime.memory.buffer(id);
  if (!outlives_launch(buffer.space)) return nullptr;
  const Allocation* allocation = runtime.memory.nearest(buffer.address);
  return allocation != nullptr && allocation->buffer == id && !allocation->freed() ? allocation : nullptr;
}

/// Registered host memory is not shared with the lab, so it is copied in before a launch, and out after.
void fetch_registered(Runtime& runtime) {
  for (const std::uint64_t address : runtime.accounts.registered) {
    const Allocation& mirror = *runtime.memory.nearest(address);
    if (!runtime.host.read(address, {mirror.data, mirror.size})) {
      fail(cudaErrorInvalidValue, "Host memory that is still registered has been freed.");
    }
  }
}

void return_registered(Runtime& runtime, const Footprint& footprint) {
  for (const std::uint64_t address : runtime.accounts.registered) {
    const Allocation& mirror = *runtime.memory.nearest(address);
    const auto use = footprint.buffers.find(mirror.buffer);
    if (use == footprint.buffers.end()) continue;
    for (const ByteSet* changed : {&use->second.written, &use->second.atomic}) {
      for (const ByteRange range : changed->ranges()) {
        if (!runtime.host.write(address + range.begin, {mirror.data + range.begin, range.size()})) return;
      }
    }
  }
}

cudaError_t error_code(LaunchResult::Error error) {
  switch (error) {
    case LaunchResult::Error::illegal_address: return cudaErrorIllegalAddress;
    case LaunchResult::Error::misaligned_address: return cudaErrorMisalignedAddress;
    case LaunchResult::Error::assertion: return cudaErrorAssert;
    case LaunchResult::Error::trap: return cudaErrorLaunchFailure;
    default: return cudaSuccess;
  }
}

/// Notes the blocks that a launch took from the heap, which are the allocations from `first_new` on.
void note_heap_use(Runtime& runtime, const LaunchResult& result, std::size_t first_new) {
  const std::deque<Allocation>& allocations = runtime.memory.allocations();
  bool& has_used_heap = runtime.objects.settings.has_used_heap;
  has_used_heap |= result.refused_malloc.has_value();
  for (std::size_t i = first_new; i < allocations.size(); ++i) {
    if (allocations[i].space != Space::global) continue;
    runtime.accounts.kernel_heap.insert(allocations[i].buffer);
    has_used_heap = true;
  }
}

/// The cause of a kernel's bad address, which the finding for the access itself is then merged into.
Finding heap_ran_out(const Runtime& runtime, LaunchId launch, LaunchResult::RefusedMalloc refused) {
  return {.kind = FindingKind::host_pointer_on_device,
          .title = "malloc or new in a kernel gives a null pointer",
          .what = fmt::format(
              "A thread asked for {}, and the kernels' heap of {} MiB had no room, so it got a "
              "null pointer. The kernel then used an invalid address.",
              counted(refused.bytes, "byte"), runtime.objects.settings.limits[cudaLimitMallocHeapSize] >> 20),
          .why = "All threads share one small heap, however much memory the GPU has.",
          .hint =
              "Check the pointer, and free each block after use. For a larger heap, call "
              "cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes) before the first launch.",
          .line = refused.line,
          .launch = launch};
}

/// The lab runs a program that needs a newer GPU than its card, but must not let that pass for success.
void check_card_is_new_enough(Runtime& runtime, const Kernel& kernel) {
  const Card* card = runtime.card();
  const int needed = kernel.info.architecture;
  if (card == nullptr || needed <= card->capability()) return;
  runtime.report(
      {.kind = FindingKind::needs_flag,
       .severity = Severity::note,
       .title = fmt::format("A real {} cannot run this program", card->title),
       .what = fmt::format("Its device code needs compute capability {}.{}, and that card has {}.{}.",
                           needed / 10, needed % 10, card->device.major, card->device.minor),
       .why = "The lab runs it all the same, but on that card every launch would fail.",
       .hint = fmt::format("These cards have it: {}. Choose one of them, or do without the newer feature.",
                           listed(cards_with_capability(needed)))});
}

/// What the estimator needs to know of a launch's kernel, if the launch is to be estimated.
std::optional<timing::KernelBuild> build_to_estimate(Runtime& runtime, std::uint64_t symbol,
                                                     const OptimizedKernel* optimized, const Launch& launch) {
  if (!runtime.estimator || optimized == nullptr) return std::nullopt;
  const Kernel& kernel = runtime.kernels.kernel(symbol);
  const auto resident = [&runtime, symbol, threads = launch.block.count(),
                         shared = launch.dynamic_shared_bytes] {
    return static_cast<std::uint32_t>(
        resident_blocks(runtime, runtime.kernels.kernel(symbol), threads, shared));
  };
  const auto variable_address = [&runtime, handle = kernel.module + 1](std::string_view name) {
    const Allocation* variable = runtime.kernels.variable(handle, std::string(name));
    return variable != nullptr ? std::optional(variable->address) : std::nullopt;
  };
  return {{optimized->ptx, optimized->name, optimized->registers, optimized->shared_bytes, resident,
           variable_address}};
}

class KernelRun {
 public:
  struct Extras {
    const OptimizedKernel* optimized = nullptr;  ///< Null unless the launch is to be timed.
    std::optional<timing::KernelBuild> build;
    bool cooperative = false;
    bool fails = false;
  };

  KernelRun(Launch launch, const KernelInfo& kernel, std::vector<std::byte> parameters, Extras extras)
      : launch_(std::move(launch)),
        kernel_(kernel.id),
        may_raise_flags_(kernel.may_raise_flags),
        calls_runtime_(kernel.calls_runtime),
        is_repeatable_(kernel.is_repeatable),
        polls_(kernel.polls),
        parameters_(std::move(parameters)),
        extras_(std::move(extras)) {}

  Footprint operator()(Runtime& runtime, CallId call) const {
    const LaunchId id = list_launch(runtime, launch_, call);
    prepare_memory(runtime, call);
    const LaunchRequest order = request(runtime, id);
    LaunchRepeat repeat(runtime, id, order, is_repeatable_ && !finds_flags(runtime));
    if (std::optional<Footprint> footprint = repeat.replay()) {
      conclude(runtime, id, {}, *footprint, true);
      return std::move(*footprint);
    }
    return run(runtime, id, order, repeat);
  }

 private:
  bool finds_flags(const Runtime& runtime) const {
    return may_raise_flags_ && (runtime.accounts.has_mapped_any || !runtime.accounts.registered.empty());
  }

  Footprint run(Runtime& runtime, LaunchId id, const LaunchRequest& order, LaunchRepeat& repeat) const {
    const ProgressMeter::Running running(runtime.progress, id);
    Observer& analyses = runtime.analyses.begin_launch(id, runtime.work_can_overlap(), repeat.watch());
    StoreHook hooked(analyses, runtime.memory, runtime.options.hooks);
    Observer& observer = runtime.options.hooks.stored ? hooked : analyses;
    HostFlagObserver flags(observer);
    const std::size_t allocations = runtime.memory.allocations().size();
    if (extras_.build) runtime.estimator->before_launch(*extras_.build, order);
    const LaunchResult result = run_grid(runtime, id, order, finds_flags(runtime) ? flags : observer);
    note_heap_use(runtime, result, allocations);
    if (result.refused_malloc && result.error == LaunchResult::Error::illegal_address)
      runtime.report(heap_ran_out(runtime, id, *result.refused_malloc));
    Footprint footprint = runtime.analyses.end_launch();
    repeat.finish(result, footprint, polls_);
    Launch& listed = runtime.recording.launches[id];
    if (finds_flags(runtime)) {
      const std::uint32_t stream = runtime.recording.calls[listed.call].stream;
      runtime.pending.add_flags(stream, listed.call, flags.finish(footprint),
                                runtime.timeline.before_last(stream));
    }
    listed.hardware = result.hardware;
    if (!result.output.empty()) runtime.analyses.data_flow().printed(id);
    conclude(runtime, id, result, footprint, false);
    if (extras_.build)
      listed.estimate = runtime.estimator->after_launch(order, {listed, result.instructions});
    repeat.estimated();
    return footprint;
  }

  void conclude(Runtime& runtime, LaunchId id, const LaunchResult& result, const Footprint& footprint,
                bool is_repeat) const {
    const Launch& listed = runtime.recording.launches[id];
    return_registered(runtime, footprint);
    for (const BufferUse& use : listed.uses) {
      // What a repeat only reads has had a snapshot since it last changed, unless host code can write it.
      const Allocation* used = allocation_of(runtime, use.buffer);
      if (used != nullptr && (!is_repeat || use.writes + use.atomics > 0 || is_host_visible(used->space)))
        runtime.snapshots.take(*used, listed.call);
    }
    call_launch_hook(runtime, runtime.options.hooks.launched, listed, parameters_, listed.call);
    take_result(runtime, result, listed.call);
  }

  LaunchResult run_grid(Runtime& runtime, LaunchId id, LaunchRequest order, Observer& observer) const {
    if (calls_runtime_ && !runtime.family) runtime.family = std::make_unique<LaunchFamily>(runtime);
    if (!runtime.family) return runtime.device->launch(order, observer);
    LaunchFamily::Grid& grid = runtime.family->begin_grid(id, calls_runtime_);
    GridObserver in_family(observer, runtime, grid);
    GridCalls calls(runtime, grid);
    order.runtime = &calls;
    LaunchResult result = runtime.device->launch(order, in_family);
    runtime.family->end_grid(result.abandoned);
    return result;
  }

  void prepare_memory(Runtime& runtime, CallId call) const {
    fetch_registered(runtime);
    for (const BufferId buffer : launch_.arguments) {
      if (const Allocation* argument = allocation_of(runtime, buffer))
        runtime.snapshots.catch_up(*argument, call);
    }
    call_launch_hook(runtime, runtime.options.hooks.launching, runtime.recording.launches.back(), parameters_,
                     std::max<CallId>(call, 1) - 1);
  }

  LaunchRequest request(Runtime& runtime, LaunchId id) const {
    LaunchRequest request{kernel_,
                          launch_.grid,
                          launch_.block,
                          launch_.dynamic_shared_bytes,
                          parameters_,
                          extras_.cooperative,
                          runtime.options.seed,
                          runtime.repairer.instruction_budget(launch_),
                          runtime.stop,
                          {}};
    request.stack_bytes = runtime.objects.settings.limits[cudaLimitStackSize];
    request.heap_bytes = runtime.objects.settings.limits[cudaLimitMallocHeapSize];
    request.lockstep = runtime.repairer.wanted().lockstep;
    request.zeroes_shared_memory = runtime.repairer.wanted().zeroes_shared_memory;
    if (extras_.optimized != nullptr) request.optimized_ptx = extras_.optimized->ptx;
    request.start_ns =
        runtime.clock.start_of(runtime.recording.calls[runtime.recording.launches[id].call]).count();
    request.cycles_per_ns = 1e-6 * runtime.device->properties().clock_kilohertz;
    if (runtime.options.progress) {
      request.progress = [&runtime](std::uint64_t done) {
        runtime.progress.blocks_ended(done, !runtime.analyses.is_trace_full());
      };
    }
    request.launches_skipped = runtime.repeats.launches_skipped;
    return request;
  }

  void take_result(Runtime& runtime, const LaunchResult& result, CallId call) const {
    const bool is_contained = runtime.repairer.wanted().contains_faults && !runtime.stop.stop_requested();
    if (result.abandoned && !is_contained) {
      throw RunEnded{runtime.stop.stop_requested() ? RunEnded::Cause::cancelled : RunEnded::Cause::explained};
    }
    runtime.clock.launch_ended(result);
    DeviceText& text = runtime.device_text;
    if (const std::size_t bytes = result.output.size() + result.error_output.size(); bytes != 0) {
      text.pieces.push_back({call, result.output, result.error_output});
      text.bytes += bytes;
    }
    if (text.bytes > most_waiting_text) throw RunEnded{RunEnded::Cause::too_much_output};
    runtime.objects.settings.has_printed |= !result.output.empty();
    if (!is_contained) runtime.errors.late = error_code(result.error);
    if (extras_.fails) runtime.errors.late = cudaErrorIllegalAddress;
    runtime.errors.ever_stuck |= runtime.errors.late != cudaSuccess;
  }

  static constexpr std::size_t most_waiting_text = std::size_t{256} << 20;

  Launch launch_;
  KernelId kernel_;
  bool may_raise_flags_;
  bool calls_runtime_;
  bool is_repeatable_;
  bool polls_;
  std::vector<std::byte> parameters_;
  Extras extras_;
};

KernelRun::Extras extras_for_timing(Runtime& runtime, std::uint64_t symbol, const Launch& launch) {
  const bool is_timed = runtime.estimates() || runtime.clock.needs_measurements();
  const OptimizedKernel* optimized =
      is_timed ? runtime.kernels.optimized(runtime.kernels.kernel(symbol)) : nullptr;
  return {.optimized = optimized, .build = build_to_estimate(runtime, symbol, optimized, launch)};
}

}  // namespace

void apply_override(Runtime& runtime, Launch& launch) {
  const ShapeOverride& shape = runtime.options.shape;
  if (launch.in_library || (!shape.grid && !shape.block)) return;
  std::optional<std::string>& chosen = runtime.kernels.overridden;
  if (!chosen) chosen = shape.kernel.empty() ? launch.kernel : shape.kernel;
  if (!is_called(launch, *chosen)) return;
  launch.grid = shape.grid.value_or(launch.grid);
  launch.block = shape.block.value_or(launch.block);
  launch.overridden = true;
}

Work launch_work(Runtime& runtime, LaunchArguments order) {
  skip_stub_frame(runtime, order.kernel);
  Call& call = runtime.caller.call;
  call.kind = CallKind::launch;
  call.blocks_host = false;
  const Kernel& kernel = runtime.kernels.kernel(order.kernel);
  std::vector<std::byte> parameters = read_parameters(runtime, kernel.info, order.arguments);
  Launch launch{.kernel = kernel.name,
                .grid = order.grid,
                .block = order.block,
                .dynamic_shared_bytes = order.dynamic_shared_bytes,
                .in_library = !kernel.info.line.known()};
  runtime.repairer.repair_launch(launch, kernel.info, parameters);
  launch.arguments = buffers_among(runtime, parameters);
  apply_override(runtime, launch);
  if (runtime.kernels.launches == 0) check_card_is_new_enough(runtime, kernel);

  const InjectedFailures& failures = runtime.options.failures;
  const std::uint32_t number = runtime.kernels.launches++;
  if (number == failures.launch) refuse(runtime, launch, {bad_shape_error, std::nullopt});
  if (auto error = refusal(runtime, kernel, launch,
                           order.cooperative ? LaunchSource::cooperative : LaunchSource::host)) {
    refuse(runtime, launch, std::move(*error));
  }
  KernelRun::Extras extras = extras_for_timing(runtime, order.kernel, launch);
  extras.cooperative = order.cooperative;
  extras.fails = number == failures.kernel;
  return {call, KernelRun(std::move(launch), kernel.info, std::move(parameters), std::move(extras))};
}

Work child_launch_work(Runtime& runtime, Call call, std::uint64_t symbol, Launch launch,
                       std::vector<std::byte> parameters) {
  call.kind = CallKind::launch;
  launch.arguments = buffers_among(runtime, parameters);
  KernelRun::Extras extras = extras_for_timing(runtime, symbol, launch);
  return {std::move(call), KernelRun(std::move(launch), runtime.kernels.kernel(symbol).info,
                                     std::move(parameters), std::move(extras))};
}

Work refused_launch_work(Call call, Launch launch, cudaError_t error) {
  call.kind = CallKind::launch;
  call.error = cudaGetErrorName(error);
  return {std::move(call), [launch = std::move(launch)](Runtime& runtime, CallId id) {
            list_launch(runtime, launch, id);
            return Footprint{};
          }};
}

}  // namespace stridelab::runtime
