#include "timing/sample.hpp"

#include <random>
#include <unordered_map>

#include "recording/memory_units.hpp"
#include "sim/trial.hpp"

namespace stridelab::timing {
namespace {

// A multiprocessor's share of the grid is sampled, within these bounds.
constexpr std::uint64_t wanted_blocks = 24;

constexpr std::uint64_t most_sampled_warps = 2048;
// A small grid has one block in so many sampled, at first and if its blocks turn out to differ.
constexpr std::uint64_t usual_spacing = 16;
constexpr std::uint64_t close_spacing = 4;

// A warp's trace keeps so many iterations of each loop that the sample has about this many requests.
constexpr std::uint64_t wanted_requests = 1 << 15;
constexpr std::uint64_t fewest_iterations = 8;

constexpr std::uint64_t trial_budget = std::uint64_t{1} << 28;

// The sample of a larger grid is a small part of it, and its launch has work for every core.
constexpr std::uint64_t most_blocks_of_a_small_grid = 32;
constexpr std::uint64_t most_copied_bytes = 256 << 20;
// A trial moves to a thread of its own once it has taken about as long as the move would.
constexpr std::uint64_t instructions_to_start_a_thread = 1 << 16;
constexpr std::uint64_t bytes_copied_in_an_instruction = 128;

/// Block 0 often has work of its own, so it stands only for itself. The rest of the grid is cut into equal
/// parts, and one block is drawn from each, since even steps could fall in line with a two-dimensional grid.
std::vector<SampledBlock> choose_blocks(const LaunchShape& shape, std::uint64_t fewest) {
  const std::uint64_t rest = shape.blocks - 1;
  const std::uint64_t wanted = std::max(shape.share(), std::min(wanted_blocks, fewest));
  const std::uint64_t parts = std::min({wanted, rest, most_sampled_warps / shape.warps()});
  std::vector<SampledBlock> blocks(1);
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): every run must draw the same blocks
  for (std::uint64_t part = 0; part < parts; ++part) {
    const std::uint64_t size = rest / parts;
    const std::uint64_t first = 1 + part * size + part * (rest % parts) / parts;
    blocks.push_back({first + random() % size, static_cast<double>(rest) / parts});
  }
  return blocks;
}

/// Gives the kernel's own arrays numbers of their own, so that the trial adds no buffers to the run.
void number_private_buffers(ir::Kernel& code, std::uint64_t dynamic_shared_bytes) {
  for (BufferId id = 0; ir::SharedArray& array : code.shared_arrays)
    array.buffers = {{array.is_dynamic ? dynamic_shared_bytes : array.description.bytes, id++}};
  for (BufferId id = 0; ir::LocalObject& object : code.local_objects) {
    object.observed = true;
    object.buffer = id++;
  }
}

class SampleRecorder final : public sim::TrialObserver {
 public:
  SampleRecorder(const MachineKernel& kernel, const LaunchShape& shape, Sample& sample)
      : kernel_(kernel),
        shape_(shape),
        sample_(sample),
        counts_(shape.warps() * kernel.runs.size()),
        lanes_(kernel.runs.size()) {
    const std::uint64_t accesses = std::ranges::max_element(kernel.runs, {}, &MachineRun::accesses)->accesses;
    kept_ = std::max(fewest_iterations,
                     wanted_requests / (sample.blocks.size() * shape.warps() * (accesses + 1)));
  }

  void block_started(std::uint64_t /*block*/, std::uint32_t /*slot*/) override {
    close_block();
    block_ = &sample_.blocks[started_++];
    block_->warps.resize(shape_.warps());
  }

  bool wants_access(std::uint32_t warp, std::uint32_t action) override {
    site_ = action;
    const AccessSite& site = kernel_.sites[action];
    const std::uint64_t earlier = count(warp, site.run);
    // Past the iterations that are kept, ever fewer are enough to follow how far the addresses reach.
    return !site.can_be_skipped || earlier < kept_ || (earlier & (std::bit_floor(earlier) - 1) / 32) == 0;
  }

  void accessed(const Access& access) override {
    const AccessSite& site = kernel_.sites[site_];
    const LaneMask lanes = access.lanes & ~access.outside;
    if (site.width == 0 || lanes == 0) return;
    const bool is_kept = count(access.warp.warp, site.run) < kept_;
    const bool is_on_chip = access.space == Space::shared || access.space == Space::constant;
    if (!is_on_chip && access.space != Space::local) extend(access, is_kept ? lanes : lanes & -lanes);
    if (!is_kept) return;
    Request request =
        is_on_chip ? find_on_chip_request(access, site) : cached_request(access, site, sample_.lines);
    request.site = site_;
    block_->warps[access.warp.warp].requests.push_back(request);
  }

  void ran(std::uint32_t warp, std::uint32_t run, std::uint32_t lanes) override {
    lanes_[run] += lanes;
    if (count(warp, run)++ < kept_) block_->warps[warp].path.push_back({run});
  }

  void finish() {
    close_block();
    sample_.blocks.resize(started_);
    for (BufferId buffer = 0; buffer < extents_.size(); ++buffer) {
      if (extents_[buffer].end != 0) sample_.extents[buffer] = extents_[buffer];
    }
  }

 private:
  struct KnownRequest {
    Request request;
    LaneMask lanes = 0;
    PerLane<std::int64_t> offsets{};
  };

  /// Moving all the lanes by the same number of words only rotates the banks, so such an access costs what
  /// the site's last one did.
  Request find_on_chip_request(const Access& access, const AccessSite& site) {
    KnownRequest& last = last_on_chip_[site_];
    const PerLane<std::int64_t>& offsets = *access.offsets;
    const auto moved = [&](std::uint32_t lane) {
      return static_cast<std::uint64_t>(offsets[lane]) - last.offsets[lane];
    };
    const std::uint64_t shift = moved(first_lane(access.lanes));
    std::uint64_t misfit = access.outside | shift % std::max<std::uint64_t>(site.width, bank_bytes);
    for (std::uint32_t lane = 0; lane < warp_size; ++lane) misfit |= moved(lane) ^ shift;
    if (misfit != 0 || last.lanes != access.lanes || last.request.buffer != access.buffer ||
        last.request.space != access.space) {
      const std::uint64_t start =
          access.space == Space::shared ? kernel_.code.shared_arrays[access.buffer].offset : 0;
      last = {on_chip_request(access, site, start), access.outside == 0 ? access.lanes : 0, offsets};
    }
    return last.request;
  }

  std::uint64_t& count(std::uint32_t warp, std::uint32_t run) {
    return counts_[warp * kernel_.runs.size() + run];
  }

  void extend(const Access& access, LaneMask lanes) {
    if (access.buffer >= extents_.size()) extents_.resize(access.buffer + 1, {UINT64_MAX, 0});
    ByteRange& extent = extents_[access.buffer];
    for_each_lane(lanes, [&](std::uint32_t lane) {
      const std::uint64_t offset = (*access.offsets)[lane];
      extent = {std::min(extent.begin, offset), std::max(extent.end, offset + access.width)};
    });
  }

  void close_block() {
    if (block_ == nullptr) return;
    for (std::uint32_t warp = 0; warp < block_->warps.size(); ++warp) {
      const auto weight = [&](std::uint32_t run) {
        return std::max(1.0F, static_cast<float>(count(warp, run)) / kept_);
      };
      WarpTrace& trace = block_->warps[warp];
      for (WarpTrace::Step& step : trace.path) step.weight = weight(step.run);
      for (Request& request : trace.requests) request.weight = weight(kernel_.sites[request.site].run);
      const std::uint32_t threads = std::min(warp_size, shape_.threads - warp * warp_size);
      for (const WarpTrace::Step& step : trace.path) {
        const double times = block_->weight * std::exchange(count(warp, step.run), 0);
        const double lanes = block_->weight * std::exchange(lanes_[step.run], 0);
        RunCount& total = sample_.runs[step.run];
        total = {total.warps + times, total.lanes + lanes, total.idle_lanes + times * threads - lanes};
      }
    }
  }

  const MachineKernel& kernel_;
  const LaunchShape& shape_;
  Sample& sample_;
  std::uint64_t kept_ = 0;  ///< How many times a warp's trace keeps each straight-line run.
  std::size_t started_ = 0;
  SampledBlock* block_ = nullptr;
  std::uint32_t site_ = 0;
  std::unordered_map<std::uint32_t, KnownRequest> last_on_chip_;  ///< By site.
  // These two are for the running block.
  std::vector<std::uint64_t> counts_;  ///< For each warp and run.
  std::vector<std::uint64_t> lanes_;   ///< For each run.
  std::vector<ByteRange> extents_;     ///< For each buffer.
};

Sample sample_blocks(const DeviceContext& context, MachineKernel& kernel, const LaunchRequest& launch,
                     const LaunchShape& shape, std::vector<SampledBlock> blocks) {
  Sample sample{.blocks = std::move(blocks), .runs = std::vector<RunCount>(kernel.runs.size())};
  std::vector<std::uint64_t> numbers(sample.blocks.size());
  std::ranges::transform(sample.blocks, numbers.begin(), &SampledBlock::number);
  LaunchRequest request = launch;
  request.seed = 0;
  request.instruction_budget = std::min(request.instruction_budget, trial_budget);
  number_private_buffers(kernel.code, request.dynamic_shared_bytes);

  SampleRecorder recorder(kernel, shape, sample);
  const sim::TrialResult result =
      sim::run_trial(context, kernel.code, request, shape.multiprocessors, numbers, recorder);
  recorder.finish();
  sample.instructions = result.instructions;
  sample.is_complete = result.is_complete;
  return sample;
}

bool is_uneven(const Sample& sample) {
  const auto steps = [](const SampledBlock& block) {
    double sum = 0;
    for (const WarpTrace& warp : block.warps) {
      for (const WarpTrace::Step& step : warp.path) sum += step.weight;
    }
    return sum;
  };
  const auto [least, most] = std::ranges::minmax_element(sample.blocks, {}, steps);
  return steps(*most) > 1.25 * steps(*least);
}

/// Even a small allocation takes a call to Linux, which is counted as some more bytes.
std::uint64_t bytes_to_copy(const Memory& memory) {
  std::uint64_t bytes = 0;
  for (const auto* list : {&memory.allocations(), &memory.mirrors()}) {
    for (const Allocation& allocation : *list)
      bytes += allocation.freed() ? 256 : allocation.size + (16 << 10);
  }
  return bytes;
}

/// What a launch can change, as it was before the launch.
struct LaunchSnapshot {
  LaunchSnapshot(const DeviceContext& original, const LaunchRequest& launch)
      : memory(original.memory, buffers),
        context{memory, variables, original.textures, original.source_index},
        parameters(launch.parameters.begin(), launch.parameters.end()),
        request(launch) {
    request.parameters = parameters;
    request.progress = {};
  }

  std::vector<Buffer> buffers;
  std::vector<Variable> variables;
  Memory memory;
  DeviceContext context;
  std::vector<std::byte> parameters;
  LaunchRequest request;
};

std::future<Sample> ready(Sample sample) {
  std::promise<Sample> promise;
  promise.set_value(std::move(sample));
  return promise.get_future();
}

}  // namespace

Sample take_sample(const DeviceContext& context, MachineKernel& kernel, const LaunchRequest& launch,
                   const LaunchShape& shape) {
  Sample first =
      sample_blocks(context, kernel, launch, shape, choose_blocks(shape, shape.blocks / usual_spacing));
  std::vector<SampledBlock> more = choose_blocks(shape, 2 + shape.blocks / close_spacing);
  if (!first.is_complete || 2 * more.size() < 3 * first.blocks.size() || !is_uneven(first)) return first;
  Sample second = sample_blocks(context, kernel, launch, shape, std::move(more));
  second.instructions += first.instructions;
  return second;
}

std::future<Sample> start_sample(const DeviceContext& context, MachineKernel& kernel,
                                 const LaunchRequest& launch, const LaunchShape& shape) {
  if (shape.blocks > most_blocks_of_a_small_grid) return ready(take_sample(context, kernel, launch, shape));
  const std::uint64_t bytes = bytes_to_copy(context.memory);
  if (bytes > most_copied_bytes) return ready(take_sample(context, kernel, launch, shape));

  LaunchRequest brief = launch;
  brief.instruction_budget = std::min(
      launch.instruction_budget, instructions_to_start_a_thread + bytes / bytes_copied_in_an_instruction);
  Sample sample = take_sample(context, kernel, brief, shape);
  if (sample.is_complete || sample.instructions < brief.instruction_budget) return ready(std::move(sample));
  return std::async(std::launch::async,
                    [&kernel, shape, before = std::make_unique<LaunchSnapshot>(context, launch)] {
                      return take_sample(before->context, kernel, before->request, shape);
                    });
}

}  // namespace stridelab::timing
