#include "gpu/checked_launch.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "gpu/log_reader.hpp"
#include "sim/addresses.hpp"

namespace stridelab::gpu {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;
constexpr std::uint64_t heap_bytes = 32 * mebibyte;
/// Loaded values and assignments are logged only this far, which is more than a Recording keeps of them.
constexpr std::uint64_t detail_bytes = 128 * mebibyte;
/// Of a launch that never ends, more would only repeat itself.
constexpr std::uint64_t most_replayed_after_timeout = 32 * mebibyte;
constexpr std::uint32_t bytes_for_each_call = 256;

template <class T>
std::span<const std::byte> bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

std::uint32_t dynamic_start(const CheckedKernel& kernel) {
  return sim::round_up(kernel.layout.info.static_shared_bytes, 16);
}

request::Shape shape_of(const CardKernel& kernel, const LaunchRequest& request) {
  const std::uint32_t shared_bytes =
      sim::round_up(dynamic_start(kernel.checked) + request.dynamic_shared_bytes, 4);
  return {kernel.function, request.grid, request.block, probe_shared_bytes + shared_bytes};
}

/// Large enough for any record. A whole block waits while it changes chunks, so they are larger where the
/// grid is small enough to afford that.
std::uint32_t chunk_bytes_for(const LaunchRequest& request, const LaunchLimits& limits) {
  const std::uint64_t threads = std::bit_ceil(request.block.count());
  const std::uint64_t affordable = std::bit_floor(2 * limits.first_log_bytes / request.grid.count());
  return std::clamp<std::uint64_t>(std::clamp(affordable, 16 * threads, 128 * threads), 2048, 32768);
}

void describe_shared_memory(const CheckedKernel& kernel, const LaunchRequest& request,
                            ProbeSettings& settings) {
  const auto dynamic_bytes = static_cast<std::uint32_t>(request.dynamic_shared_bytes);
  for (const sim::SharedArray& array : kernel.layout.shared_arrays) {
    settings.shared_arrays[settings.shared_array_count++] = {
        static_cast<std::uint32_t>(array.description.address - sim::shared_address::generic_base),
        array.is_dynamic ? dynamic_start(kernel) : static_cast<std::uint32_t>(array.offset),
        array.is_dynamic ? dynamic_bytes : static_cast<std::uint32_t>(array.description.bytes)};
  }
  settings.facts[dynamic_shared_fact] = dynamic_bytes;
  settings.facts[total_shared_fact] = dynamic_start(kernel) + dynamic_bytes;
}

std::vector<Piece> local_pieces(const CheckedKernel& kernel) {
  std::vector<Piece> pieces;
  pieces.reserve(kernel.layout.local_objects.size());
  for (const sim::LocalObject& object : kernel.layout.local_objects) {
    pieces.push_back(
        {object.offset, static_cast<std::uint32_t>(object.description.bytes), object.observed ? 1U : 0U});
  }
  pieces[0].bytes = sim::local_address::stack_limit;
  return pieces;
}

/// Whether an array of the texture's shape can be read in this way.
bool suits(const Texture& texture, isa::Geometry geometry) {
  if (texture.linear_memory) return geometry == isa::Geometry::line;
  if (isa::is_cube(geometry)) {
    return texture.width == texture.height &&
           (isa::is_layered(geometry) ? texture.depth % 6 == 0 : texture.depth == 6);
  }
  if (isa::axes_of(geometry) == 1 && texture.height != 1) return false;
  return texture.depth == 1 || isa::is_layered(geometry) || geometry == isa::Geometry::volume;
}

void give_up(sim::Launch& launch, ThreadId thread, SourceLine line, sim::Launch::Detail why) {
  launch.observer.faulted({thread, line, std::move(why)});
  launch.result.abandoned = true;
}

}  // namespace

CheckedLauncher::CheckedLauncher(Card& card, const DeviceContext& context, LaunchLimits limits)
    : card_(card),
      context_(context),
      limits_(limits),
      memory_(card, context.memory),
      tables_(card, Scratch::Use::tables),
      log_(card, Scratch::Use::log),
      unused_heap_(context.memory) {}

std::vector<Mapping> CheckedLauncher::prepare(CardKernel& kernel, const LaunchRequest& request) {
  if (kernel.function == 0) {
    const std::uint64_t module =
        card_.ask_about(kernel.checked.ptx, request::Load{!kernel.checked.is_large}, {request.stop});
    kernel.settings = card_.ask_about("probe_settings", request::FindVariable{module});
    kernel.function = card_.ask_about(checked_entry, request::FindFunction{module});
  }
  if (kernel.checked.allocates && heap_ == nullptr) {
    heap_ =
        context_.memory.allocate({.name = std::string(heap_name), .bytes = heap_bytes, .in_library = true});
  }
  memory_.upload();
  return memory_.mappings();
}

std::vector<TextureEntry> CheckedLauncher::make_textures(const CheckedKernel& kernel) {
  std::vector<TextureEntry> entries;
  if (!kernel.uses_textures) return entries;
  card_.ask(request::DropTextures{});
  for (const auto& [handle, texture] : context_.textures) {
    const Allocation* texels = context_.memory.nearest(texture.address);
    if (texels == nullptr || texels->freed()) continue;
    TextureEntry entry{.handle = handle,
                       .address = texture.address,
                       .past_end = texels->address + texels->size,
                       .extents = {texture.width, texture.height, texture.depth},
                       .row_bytes = texture.width * texture.channels * texture.channel_bytes,
                       .pitch = texture.pitch};
    for (const isa::Geometry geometry : kernel.geometries) {
      if (!suits(texture, geometry)) continue;
      entry.objects[static_cast<std::size_t>(geometry)] = card_.ask(request::MakeTexture{texture, geometry});
    }
    entries.push_back(entry);
  }
  return entries;
}

void CheckedLauncher::write_tables(const CheckedKernel& kernel, const LaunchRequest& request,
                                   ProbeSettings& settings) {
  std::vector<std::byte> tables;
  const auto add = [&](std::span<const std::byte> bytes) {
    const std::size_t offset = sim::round_up(tables.size(), alignof(Status));
    tables.resize(offset);
    tables.insert(tables.end(), bytes.begin(), bytes.end());
    return tables_.address() + offset;
  };
  const auto add_list = [&](const auto& list, std::uint64_t& address, std::uint32_t& count) {
    address = add(std::as_bytes(std::span(list)));
    count = list.size();
  };

  Status status{.heap_used = heap_used_};
  std::memset(status.poison, static_cast<int>(poison), sizeof status.poison);
  settings.status = add(bytes_of(status));
  settings.parameters = {add(request.parameters), request.parameters.size()};
  const std::vector<Mapping> mappings = memory_.mappings();
  add_list(mappings, settings.allocations, settings.allocation_count);
  add_list(local_pieces(kernel), settings.local_objects, settings.local_object_count);
  add_list(make_textures(kernel), settings.textures, settings.texture_count);
  settings.tally_count = kernel.stretches.size();
  settings.tallies = add(std::vector<std::byte>(sizeof(Tally) * Tally::copies * settings.tally_count));
  tables_.make_room(tables.size());
  card_.write(tables_.address(), tables);

  for (const auto& [bounds, real] : mappings) {
    for (const std::uint64_t address : {bounds.begin, bounds.begin + bounds.bytes}) {
      Bounds& guess = settings.guesses[(address >> ProbeSettings::guess_shift) % ProbeSettings::guess_count];
      if (real == bounds.begin && bounds.bytes > guess.bytes) guess = bounds;
    }
  }
}

CheckedLauncher::Outcome CheckedLauncher::run(CardKernel& kernel, const LaunchRequest& request,
                                              bool wants_detail) {
  const CheckedKernel& checked = kernel.checked;
  Outcome outcome;
  ProbeSettings& settings = outcome.settings;
  settings.log = log_.address();
  settings.chunk_bytes = chunk_bytes_for(request, limits_);
  settings.chunk_count = log_.bytes() / settings.chunk_bytes - 1;
  settings.detail_chunks = wants_detail ? detail_bytes / settings.chunk_bytes : 0;
  settings.logs_all_local_stores = checked.prints ? 1 : 0;
  settings.instruction_budget = request.instruction_budget;
  settings.time_budget_ns = std::chrono::nanoseconds(limits_.time).count();
  settings.stack_bytes = checked.stack_bytes;
  if (heap_ != nullptr) settings.heap = {heap_->address, heap_->size};
  const std::uint64_t workspace = request.cooperative ? checked.layout.grid_workspace : 0;
  settings.facts[workspace_high_fact] = workspace >> 32;
  settings.facts[workspace_low_fact] = workspace;
  describe_shared_memory(checked, request, settings);
  write_tables(checked, request, settings);
  card_.write(kernel.settings, bytes_of(settings));

  const std::vector<KernelParameter>& parameters = checked.layout.info.parameters;
  const std::uint32_t parameter_bytes =
      parameters.empty() ? 1 : parameters.back().offset + parameters.back().size;
  const std::uint32_t stack_bytes =
      checked.stack_bytes + (CheckedKernel::deepest_calls + 4) * bytes_for_each_call;
  std::ranges::copy(request.parameters, card_.window().begin());
  const request::Launch launch{shape_of(kernel, request), parameter_bytes,
                               checked.recurses ? stack_bytes : 0};
  // The kernel stops itself unless its threads are all blocked, or it never loops.
  outcome.milliseconds =
      static_cast<double>(card_.ask(launch, {request.stop, limits_.time + limits_.time / 2})) / 1e6;
  card_.read(settings.status, std::as_writable_bytes(std::span(&outcome.status, 1)));
  return outcome;
}

std::optional<CheckedLauncher::Outcome> CheckedLauncher::run_until_logged(CardKernel& kernel,
                                                                          const LaunchRequest& request,
                                                                          bool wants_detail) {
  const auto room = [&] { return (card_.ask(request::FreeMemory{}) + log_.bytes()) / 8 * 7; };
  if (log_.bytes() == 0) log_.make_room(std::min(limits_.first_log_bytes, room()));
  for (;; memory_.upload()) {
    const Outcome outcome = run(kernel, request, wants_detail);
    if (!outcome.overflowed() || outcome.status.stop == Status::timed_out) return outcome;
    const std::uint64_t needed = (outcome.status.chunks + std::uint64_t{1}) * outcome.settings.chunk_bytes;
    if (needed > room()) return std::nullopt;
    log_.make_room(std::min(needed + needed / 4, room()));
  }
}

void CheckedLauncher::replay(CheckedKernel& kernel, const Outcome& outcome, sim::Launch& launch,
                             AccessWatch& watch) {
  const Status& status = outcome.status;
  const ProbeSettings& settings = outcome.settings;
  std::uint64_t bytes = std::uint64_t{std::min(status.chunks, settings.chunk_count)} * settings.chunk_bytes;
  if (status.stop == Status::timed_out) bytes = std::min(bytes, most_replayed_after_timeout);
  launch.has_lost_threads = status.stop != Status::running;
  launch.result.instructions = status.instructions;

  Replay replay(launch, kernel, watch);
  LogReader reader(replay, settings.chunk_bytes, status.tickets != 0);
  try {
    for (std::uint64_t done = 0; done < bytes; done += Card::window_bytes) {
      if (launch.request.stop.stop_requested()) launch.abandon();
      const std::uint64_t count = std::min<std::uint64_t>(Card::window_bytes, bytes - done);
      card_.ask(request::Read{settings.log + done, count});
      reader.read(card_.window().first(count));
      if (launch.request.progress) launch.request.progress(reader.blocks_ended());
    }
    // After a failed assertion a GPU would have ended the launch, so those who wait for that thread are not
    // at fault.
    const bool has_failed = launch.result.error == LaunchResult::Error::assertion ||
                            launch.result.error == LaunchResult::Error::trap;
    if (status.stop == Status::timed_out && !has_failed) {
      const auto loop =
          status.loop < kernel.loops.size() ? kernel.loops[status.loop] : std::vector<SourceLine>();
      give_up(launch, {status.block, status.thread},
              loop.empty() ? kernel.lines.at(status.line) : loop.front(),
              fault::Timeout{status.instructions, loop});
    } else if (status.stop == Status::running && reader.blocks_ended() != launch.request.grid.count()) {
      throw Error(
          "The GPU's log of a launch is incomplete, which is a fault in the lab. Run it on the simulator.");
    }
  } catch (const sim::LaunchEnded&) {  // NOLINT(bugprone-empty-catch): its result says why
  }
  launch.result.hardware = {.blocks = replay.block_runs(), .checked_ms = outcome.milliseconds};
}

std::vector<LineActivity> CheckedLauncher::read_activity(const CheckedKernel& kernel,
                                                         const ProbeSettings& settings) {
  std::vector<Tally> tallies(std::size_t{Tally::copies} * settings.tally_count);
  card_.read(settings.tallies, std::as_writable_bytes(std::span(tallies)));
  std::map<SourceLine, LineActivity> sums;
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    const Tally& tally = tallies[index];
    if (tally.steps == 0) continue;
    for (const SourceLine line : kernel.stretches[index % settings.tally_count]) {
      LineActivity& sum = sums[line];
      sum = {line, sum.warp_steps + tally.steps,
             sum.active_lanes + warp_size * tally.steps - tally.idle_lanes,
             sum.live_lanes + warp_size * tally.steps - tally.unborn_lanes};
    }
  }
  std::vector<LineActivity> lines(sums.size());
  std::ranges::transform(sums, lines.begin(), [](const auto& entry) { return entry.second; });
  return lines;
}

LaunchResult CheckedLauncher::launch(CardKernel& kernel, const LaunchRequest& request, AccessWatch& watch) {
  sim::Launch launch{context_, unused_heap_, kernel.checked.layout, request, watch};
  const SourceLine line = kernel.checked.layout.info.line;
  std::vector<LineActivity> activity;
  try {
    if (const auto outcome =
            run_until_logged(kernel, request, watch.wants_passes() || watch.wants_assignments())) {
      heap_used_ = outcome->status.heap_used;
      replay(kernel.checked, *outcome, launch, watch);
      activity = read_activity(kernel.checked, outcome->settings);

      for (const auto& [buffer, use] : watch.uses()) {
        if (use.is_written) memory_.download(*use.allocation);
      }

    } else {
      give_up(launch, {}, line,
              fault::Unsupported{"a launch with more accesses than this GPU has the memory to log"});
    }
  } catch (const Interrupted&) {
    if (!request.stop.stop_requested()) give_up(launch, {}, line, fault::Timeout{});
    launch.result.abandoned = true;
  }
  watch.finished(activity);
  return std::move(launch.result);
}

}  // namespace stridelab::gpu
