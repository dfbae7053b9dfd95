#include "runtime/host_accesses.hpp"

#include "analysis/phrases.hpp"
#include "runtime/allocations.hpp"
#include "runtime/sync_findings.hpp"
#include "runtime/work.hpp"
#include "support/words.hpp"

namespace stridelab::runtime {
namespace {

/// Every heap block has at least this much room after it, in which a store does no harm.
constexpr std::uint64_t harmless_overrun_bytes = 16;

std::string remedy_for_device_pointer(Runtime& runtime, const Buffer& buffer, bool writes) {
  const std::string_view library = runtime.symbols.library_function(runtime.caller.stack);
  if (library.starts_with("_ZN6thrust")) {
    return fmt::format(
        "Thrust takes a raw pointer for host memory, and so runs on the host. Pass thrust::device as the "
        "first argument, or wrap the pointer with thrust::device_pointer_cast({}).",
        buffer.name);
  }
  return writes ? "Fill a host array, and copy that to the device with cudaMemcpy."
                : "Copy it to a host array with cudaMemcpy, and read that.";
}

std::string cause_of_overrun(const Buffer& buffer, std::int64_t index) {
  if (buffer.bytes % buffer.type.size != 0) {
    return fmt::format("{} are not a whole number of elements: is sizeof({}) missing from the allocation?",
                       counted(buffer.bytes, "byte"), buffer.type.name);
  }
  if (index != static_cast<std::int64_t>(buffer.elements())) return {};
  return fmt::format("{} was allocated with {}. Compare that with how far this line's index goes.",
                     buffer.name, counted(buffer.bytes, "byte"));
}

Finding outside_array(const Buffer& buffer, std::uint64_t address, bool writes) {
  const char* verb = writes ? "write" : "read";
  const std::int64_t index = buffer.index_of(static_cast<std::int64_t>(address - buffer.address));
  return {.kind = FindingKind::out_of_bounds,
          .title = fmt::format("Host code {}s {} of {}", verb,
                               index < 0 ? "before the start" : "past the end", buffer.name),
          .what = fmt::format("The host tried to {} {}, but {} holds {}.", verb, buffer.element_name(index),
                              buffer.name, analysis::counted_elements(buffer, buffer.elements())),
          .why =
              "Nothing checks the memory beside an array, and it can belong to another. So the program may "
              "seem to work, give a wrong result, or crash much later.",
          .hint = cause_of_overrun(buffer, index),
          .related_lines = {buffer.line},
          .index = index};
}

void judge_overrun(Runtime& runtime, ByteRange addresses, bool writes, ByteRange block) {
  if (is_device_address(addresses.begin)) {
    if (const Allocation* allocation = runtime.memory.nearest(addresses.begin))
      runtime.report(touched_allocation(runtime, *allocation, addresses.begin, writes));
    return;
  }
  if (report_if_freed(runtime, addresses.begin, writes ? "Host code writes" : "Host code reads")) return;
  HostArray array = runtime.names.heap_block(block, runtime.caller.stack);
  Finding finding = outside_array(array.buffer, addresses.begin, writes);
  finding.buffer = runtime.names.declare(array);
  runtime.report(std::move(finding));
  const bool is_harmless =
      addresses.begin >= block.end && addresses.end - block.end <= harmless_overrun_bytes;
  if (writes && !is_harmless) throw RunEnded{RunEnded::Cause::explained};
}

/// Registered memory is the program's own, so its pages cannot be protected, and marks stand in for that.
void judge_registered(Runtime& runtime, ByteRange addresses, bool writes) {
  const Allocation* mirror =
      is_device_address(addresses.begin) ? nullptr : runtime.memory.holding(addresses.begin);
  if (mirror == nullptr) return;
  if (!writes) host_reads_flag(runtime, mirror->buffer, addresses.begin - mirror->address);
  const std::optional<HostGuard::Verdict> verdict = runtime.guard.on_fault(*mirror, addresses.begin, writes);
  if (verdict && verdict->conflict) runtime.report(host_did_not_wait(runtime.recording, *verdict->conflict));
  if (verdict && verdict->step) runtime.guard.stepped();
}

void report_second_free(Runtime& runtime, std::uint64_t address) {
  const ByteRange block = runtime.host.freed_block_at(address).value_or(ByteRange{address, address});
  const std::string name = runtime.names.heap_block(block, runtime.caller.stack).buffer.name;
  runtime.report({.kind = FindingKind::bad_free,
                  .title = fmt::format("{} is freed twice", name),
                  .what = fmt::format("{} had already been given to free or delete.", name),
                  .why = "Outside the lab, that damages the heap or ends the program."});
}

void judge_device_variable(Runtime& runtime, std::uint64_t address) {
  const std::optional<std::uint64_t> symbol = runtime.kernels.variable_around(address);
  const Allocation* variable = symbol ? runtime.kernels.variable(*symbol) : nullptr;
  if (variable == nullptr) return;
  runtime.command({order_mark, {*symbol, variable->size, 0, mark_writes}});
  const std::string& name = runtime.memory.buffer(variable->buffer).name;
  runtime.report(
      {.kind = FindingKind::device_pointer_on_host,
       .title = fmt::format("Host code writes {}, which is a device variable", name),
       .what = fmt::format("In host code, {} is only a placeholder for the variable on the device.", name),
       .why = "The store succeeds, but kernels never see its value.",
       .hint = fmt::format("Fill a host array, and copy it to {} with cudaMemcpyToSymbol.", name),
       .buffer = variable->buffer});
}

}  // namespace

bool report_if_freed(Runtime& runtime, std::uint64_t address, std::string_view use) {
  const std::optional<ByteRange> block = runtime.host.freed_block_at(address);
  if (!block) return false;
  const HostArray array = runtime.names.heap_block(*block, runtime.caller.stack);
  runtime.report(
      {.kind = FindingKind::use_after_free,
       .title = fmt::format("{} is used after it was freed", array.buffer.name),
       .what = fmt::format("{} {}, which has been given to free or delete.", use, array.buffer.name),
       .why = "The old values often stay for a while, so this can look right until the memory is reused.",
       .hint = "Free it after its last use.",
       .buffer = runtime.names.declare(array)});
  return true;
}

void answer_access(Runtime& runtime, const Message& message) {
  const ByteRange addresses{message.words[0], message.words[0] + message.words[1]};
  const std::uint64_t access = message.words[2];
  if (addresses.end <= addresses.begin) return;
  if (access == access_free_again) return report_second_free(runtime, addresses.begin);
  if (access == access_absent) return runtime.clock.host_touches_managed(addresses);
  if (access > access_write_outside) throw RunEnded{RunEnded::Cause::nonsense};
  if (access == access_read_outside || access == access_write_outside) {
    return judge_overrun(runtime, addresses, access == access_write_outside,
                         {message.words[3], message.words[3] + message.words[4]});
  }
  if (access == access_write) judge_device_variable(runtime, addresses.begin);
  judge_registered(runtime, addresses, access == access_write);
  runtime.short_downloads.accessed(addresses, access == access_write);
  if (access == access_copy) {
    runtime.unset_on_host.copied(addresses, message.words[3]);
  } else if (access != access_write) {
    runtime.unset_on_host.read(addresses, static_cast<HostAccess>(access));
  }
}

void judge_host_read(Runtime& runtime, ByteRange addresses) {
  if (const Allocation* allocation = runtime.memory.holding(addresses.begin)) {
    const ByteRange bytes{addresses.begin - allocation->address, addresses.end - allocation->address};
    if (const auto conflict = runtime.pending.conflict_with_host(allocation->buffer, bytes, false))
      runtime.report(host_did_not_wait(runtime.recording, *conflict));
  }
  runtime.short_downloads.accessed(addresses, false);
  runtime.unset_on_host.read(addresses, access_read_all);
}

Finding touched_allocation(Runtime& runtime, const Allocation& allocation, std::uint64_t address,
                           bool writes) {
  runtime.names.improve(allocation, runtime.caller.stack);
  const Buffer& buffer = runtime.memory.buffer(allocation.buffer);
  const std::int64_t index = buffer.index_of(static_cast<std::int64_t>(address - allocation.address));
  const char* verb = writes ? "write" : "read";
  Finding finding;
  if (!is_host_visible(allocation.space)) {
    finding = {
        .kind = FindingKind::device_pointer_on_host,
        .title = fmt::format("Host code {}s {}, which is device memory", verb, buffer.name),
        .what = fmt::format("The host tried to {} {}, but {} points into the GPU's memory.", verb,
                            buffer.element_name(index), buffer.name),
        .why = "The host cannot reach that memory, so the program crashes here, as it does with a GPU.",
        .hint = remedy_for_device_pointer(runtime, buffer, writes),
        .related_lines = {buffer.line}};
  } else if (allocation.freed()) {
    finding = use_after_free(runtime, allocation, fmt::format("Host code {}s", verb));
  } else {
    finding = outside_array(buffer, address, writes);
  }
  finding.buffer = allocation.buffer;
  finding.index = index;
  return finding;
}

}  // namespace stridelab::runtime
