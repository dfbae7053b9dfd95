#include "runtime/runtime.hpp"

#include <sys/mman.h>

#include "cards/card.hpp"
#include "runtime/host/references.hpp"
#include "runtime/host_clues.hpp"
#include "runtime/nested/launch_family.hpp"
#include "sim/simulator.hpp"

namespace stridelab::runtime {
namespace {

DeviceContext device_context(Runtime& runtime) {
  return {runtime.memory, runtime.recording.variables, runtime.objects.textures.all(),
          [&program = runtime.program](std::string_view path) { return program.source_index(path); },
          runtime.stop};
}

std::unique_ptr<Device> make_device(Runtime& runtime) {
  DeviceContext context = device_context(runtime);
  if (runtime.options.make_device) return runtime.options.make_device(std::move(context));
  SimulatorOptions options{.threads = runtime.options.threads};
  // A program that needs a newer GPU may well ask whether it has one, and a check must not turn it away.
  options.properties.major = runtime.program.needed_capability / 10;
  options.properties.minor = runtime.program.needed_capability % 10;
  if (runtime.card() != nullptr) options.properties = runtime.card()->device;
  return make_simulator(std::move(context), std::move(options));
}

/// Registered memory shares its pages with the program's other variables, so it is marked and not protected.
Order protection_order(std::uint64_t address, std::uint64_t bytes, int protection) {
  if (is_device_address(address))
    return {order_protect, {address, bytes, static_cast<std::uint64_t>(protection)}};
  const std::uint64_t reads = (protection & PROT_READ) == 0 ? mark_reads : 0;
  const std::uint64_t writes = (protection & PROT_WRITE) == 0 ? mark_writes : 0;
  return {order_mark, {address, bytes, reads | writes, mark_reads | mark_writes}};
}

}  // namespace

Runtime::Runtime(const Program& compiled, const RunOptions& chosen, const std::stop_token& token)
    : program(compiled),
      options(chosen),
      stop(token),
      recording{.sources = program.sources,
                .optimized = program.optimized,
                .seed = options.seed,
                .build_command = program.build_command,
                .compiler_warnings = program.compiler_warnings},
      memory(recording.buffers),
      process(program, options, memory.shared_file(), stop),
      host(memory),
      symbols(program),
      names(symbols, host, memory),
      analyses(recording, memory, options.detail,
               [this](std::uint64_t address) { return identify_host_object(*this, address); },
               {options.limits.options.instructions, options.make_device ? options.limits.instructions : 0}),
      snapshots(recording, analyses, memory, host, options.detail),
      device(make_device(*this)),
      kernels(*this),
      guard(pending, [this](std::uint64_t address, std::uint64_t bytes, int protection) {
        command(protection_order(address, bytes, protection));
      }) {
  recording.device = card() != nullptr ? DeviceProperties{}.name : device->properties().name;
  if (card() != nullptr) recording.card = card()->summary();
  if (estimates()) estimator.emplace(*card(), device_context(*this), recording);
  if (options.progress) process.on_check = [this](HostActivity now) { progress.between_work(now); };
  // A non-blocking stream can overlap work that was issued before it was created. Remembering what every
  // launch touched would slow down all programs, so it is done from the start only if the program can create
  // one.
  timeline.expects_streams =
      refers_to_any(program.executable, {"cudaStreamCreateWithFlags", "cudaStreamCreateWithPriority"});
}

Runtime::~Runtime() = default;

void Runtime::fail_for_pointer(std::uint64_t address) {
  if (is_device_address(address)) {
    fail(cudaErrorInvalidValue, "It was given a device pointer where it needs a place in host memory.");
  }
  fail(cudaErrorInvalidValue,
       fmt::format("It was given {} where it needs a variable's address.",
                   address == 0 ? "a null pointer" : "a pointer to nothing"),
       "Is an & missing?");
}

std::string Runtime::load_string(Remote<char> pointer) const {
  std::optional<std::string> text = host.read_string(pointer.address);
  if (!text) fail(cudaErrorInvalidValue, "It was given something other than a string where it needs one.");
  return std::move(*text);
}

CallId Runtime::record(Call call) {
  if (recording.calls.size() >= options.limits.calls) throw RunEnded{RunEnded::Cause::too_many_calls};
  const CallId id = recording.calls.size();
  if (!call.origin) {
    call.host_values = host_values.read(call.line);
    caller.recorded = id;
  }
  recording.calls.push_back(std::move(call));
  return id;
}

void Runtime::report(Finding finding) {
  if (!finding.line.known()) finding.line = caller.call.line;
  if (!finding.call && !recording.calls.empty()) finding.call = recording.calls.size() - 1;
  std::erase_if(finding.related_lines,
                [&](SourceLine line) { return !line.known() || line == finding.line; });
  analyses.report(std::move(finding));
}

void Runtime::send(Order order) {
  order.waited_nanoseconds = clock.take_waited();
  process.send(order);
}

std::uint64_t Runtime::command(const Order& order) {
  send(order);
  while (true) {
    const Message message = process.receive();
    if (message.kind == message_done) {
      clock.host_code_ran(message.host_nanoseconds);
      return message.words[0];
    }
    serve(message);
  }
}

bool Runtime::work_can_overlap() const {
  return timeline.may_have_several_streams() || accounts.has_mapped_any || !accounts.registered.empty() ||
         !accounts.stream_ordered.empty();
}

bool Runtime::share(const Allocation& allocation) {
  accounts.has_mapped_any = true;
  if (allocation.size == 0) return true;
  // An overrun beyond the last page faults, but one within that page is seen only by its marks.
  constexpr std::uint64_t page_bytes = 4096;
  command({order_mark_end, {allocation.address + allocation.size, -allocation.size % page_bytes}});
  return command({order_map, {allocation.address, allocation.size}}) == 0;
}

}  // namespace stridelab::runtime
