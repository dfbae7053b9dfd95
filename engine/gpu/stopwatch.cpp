#include "gpu/stopwatch.hpp"

#include <algorithm>

#include "gpu/relocation.hpp"
#include "support/round_up.hpp"

namespace stridelab::gpu {
namespace {

/// Warms up, and then takes the median of several runs. `once` does the work and returns its nanoseconds.
/// Slow work is repeated fewer times.
MeasuredTime measure(auto once) {
  constexpr std::size_t warm_ups = 3;
  constexpr std::size_t fewest = 5;
  constexpr std::size_t most = 21;
  constexpr double enough_ms = 200;
  double spent_ms = 0;
  for (std::size_t done = 0; done < warm_ups && spent_ms < enough_ms / 4; ++done)
    spent_ms += static_cast<double>(once()) / 1e6;
  std::vector<double> times;
  spent_ms = 0;
  while (times.size() < fewest || (times.size() < most && spent_ms < enough_ms)) {
    times.push_back(static_cast<double>(once()) / 1e6);
    spent_ms += times.back();
  }
  std::ranges::sort(times);
  return {times[times.size() / 2], times.front(), times.back(), static_cast<std::uint32_t>(times.size())};
}

std::string launch_obstacle(const LaunchRequest& request, const AccessMonitor& monitor,
                            const HardwareRun& run) {
  if (!monitor.is_clean()) return "it makes a mistake that would be unsafe without the lab's checks";
  if (run.blocks_per_multiprocessor == 0)
    return "a block needs more registers than a multiprocessor has, so CUDA would refuse this launch";
  if (request.cooperative) return "it is a cooperative launch";
  const auto is_pinned = [](const auto& entry) { return entry.second.allocation->space == Space::pinned; };
  return std::ranges::any_of(monitor.uses(), is_pinned) ? "it reaches the host's memory directly" : "";
}

/// The driver cannot load such a module unless it is linked with NVIDIA's device runtime.
bool needs_device_runtime(const ir::Module& module) {
  return std::ranges::any_of(module.syntax().functions, [](const ptx::Function& function) {
    return function.name.starts_with("__cudaCDP");
  });
}

}  // namespace

std::string_view Stopwatch::untouched_ptx(const ir::Module& module, const LaunchRequest& request) {
  if (needs_device_runtime(module)) return {};
  return is_debug_build(module) ? request.optimized_ptx : std::string_view(*module.syntax().text);
}

std::string Stopwatch::obstacle(const ir::Module& module, const CheckedKernel& kernel,
                                const LaunchRequest& request) {
  if (needs_device_runtime(module)) return "the program launches kernels or calls CUDA from device code";
  if (untouched_ptx(module, request).empty()) return "the program was not built with --optimized";
  if (kernel.prints) return "it calls printf";
  if (kernel.allocates) return "it calls malloc";
  if (kernel.uses_textures) return "it uses a texture or a surface";
  if (kernel.calls_pointers) return "it calls functions through pointers";
  return kernel.recurses ? "it is recursive" : "";
}

bool Stopwatch::remember(const std::vector<Mapping>& mappings) {
  std::uint64_t end = 0;
  saved_ = mappings_ = mappings;
  for (Mapping& mapping : saved_)
    mapping.real = std::exchange(end, end + round_up(mapping.bounds.bytes, request::Allocate::alignment));
  // Most of the room must stay free for the log.
  if (end > backups_.bytes() && end > (card_.ask(request::FreeMemory{}) + backups_.bytes()) / 2) return false;
  backups_.make_room(end);
  for (auto& [bounds, backup] : saved_) {
    backup += backups_.address();
    card_.ask(request::Copy{backup, real_address(mappings_, bounds.begin), bounds.bytes});
  }
  return true;
}

void Stopwatch::relocate_memory(const AccessMonitor& monitor) {
  for (const auto& [buffer, use] : monitor.uses()) {
    if (!use.may_hold_pointers) continue;
    const std::uint64_t backup = real_address(saved_, use.allocation->address);
    std::vector<std::byte> bytes(use.allocation->size);
    card_.read(backup, bytes);
    if (!Relocation{memory_, mappings_}.apply(bytes)) continue;
    card_.write(backup, bytes);
    card_.ask(request::Copy{real_address(mappings_, use.allocation->address), backup, bytes.size()});
  }
}

std::vector<request::Copy> Stopwatch::restorations(const ir::Module& module, std::uint64_t loaded,
                                                   const AccessMonitor& monitor) {
  std::vector<request::Copy> copies;
  for (const auto& [buffer, use] : monitor.uses()) {
    const Allocation& used = *use.allocation;
    const std::uint64_t backup = real_address(saved_, used.address);
    // A needless copy would push the kernel's data out of the card's cache, and so make it look slower.
    if (use.is_written && use.is_read)
      copies.push_back({real_address(mappings_, used.address), backup, used.size});
    // The module without checks was loaded separately, so it has its own copy of each variable.
    for (const ptx::Declaration& variable : module.syntax().variables) {
      if (module.variable_address(variable.name) != used.address) continue;
      const std::uint64_t own = card_.ask_about(variable.name, request::FindVariable{loaded});
      if (own != 0) copies.push_back({own, backup, used.size});
    }
  }
  return copies;
}

void Stopwatch::measure_kernel(const ir::Module& module, std::string_view name, const KernelInfo& kernel,
                               const LaunchRequest& request, const AccessMonitor& monitor, HardwareRun& run) {
  std::uint64_t& loaded = loaded_[module.id()];
  if (loaded == 0)
    loaded = card_.ask_about(untouched_ptx(module, request), request::Load{}, Card::limit_for_loading);
  const request::Shape shape{card_.ask_about(name, request::FindFunction{loaded}), request.grid,
                             request.block, static_cast<std::uint32_t>(request.dynamic_shared_bytes)};
  run.registers = card_.ask(request::Registers{shape.function});
  run.blocks_per_multiprocessor = card_.ask(request::Occupancy{shape});
  run.occupancy =
      static_cast<double>(run.blocks_per_multiprocessor * round_up(request.block.count(), warp_size)) /
      facts_.limits.threads;
  if (run.why_untimed.empty()) run.why_untimed = launch_obstacle(request, monitor, run);
  if (!run.why_untimed.empty()) return;

  relocate_memory(monitor);
  const std::vector<std::byte> parameters =
      Relocation{memory_, mappings_}.parameters(kernel, request.parameters);
  const std::vector<request::Copy> copies = restorations(module, loaded, monitor);
  run.timing = measure([&] {
    for (const request::Copy& copy : copies) card_.ask(copy);
    std::ranges::copy(parameters, card_.window().begin());
    return card_.ask(request::RunKernel{shape, static_cast<std::uint32_t>(parameters.size())}, time_limit_);
  });
  run.timing->bytes = monitor.distinct_bytes();
  run.timing->peak_gb_per_s = facts_.peak_gb_per_s;
}

std::optional<MeasuredTime> Stopwatch::time_copy(std::uint64_t bytes, bool to_device, bool pinned) {
  MeasuredTime& timing = copies_[{bytes, to_device, pinned}];
  if (timing.repeats == 0) {
    if (bytes > card_.room()) return std::nullopt;
    timing = measure([&] { return card_.ask(request::TimeCopy{bytes, to_device, pinned}); });
  }
  timing.bytes = bytes;
  return timing;
}

}  // namespace stridelab::gpu
