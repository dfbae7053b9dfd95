#include "timing/estimator.hpp"

#include <list>

#include "cards/card.hpp"
#include "support/error.hpp"
#include "timing/advice.hpp"

namespace stridelab::timing {
namespace {

// Sampling a launch can cost as much as running it, if it has few blocks. Launches of one kernel and shape
// therefore have an allowance, to which each adds a share of its own cost. While that is used up, they reuse
// earlier profiles. All these costs are in the time of one simulated instruction.
constexpr double first_allowance = 400'000;
constexpr double allowed_share = 0.15;
constexpr double cost_of_a_launch = 2000;
constexpr double cost_of_a_sample = 20000;
constexpr double cost_of_a_sampled_line = 20;
/// A launch with fewer instructions than this is nearly all overhead, whatever its parameters.
constexpr std::uint64_t small_launch = 20'000;
constexpr std::size_t most_profiles_of_a_shape = 8;
constexpr std::size_t most_shapes = 4096;

/// Function pointers in memory are those of the run's own modules, and must not be taken for these ones'.
constexpr ModuleId first_module_id = 8192;
/// About how many instructions of a -G build become one of the optimised build.
constexpr double unoptimised_instructions_for_each = 4;

double memory_requests(const Counters& counters) {
  return counters.global_load_requests + counters.global_store_requests + counters.global_atomic_requests +
         counters.shared_load_requests + counters.shared_store_requests + counters.shared_atomic_requests;
}

LaunchOccupancy occupancy_of(const KernelBuild& build, const LaunchRequest& request,
                             const DeviceProperties& device) {
  // The driver keeps up to this much of the shared memory for each block.
  constexpr std::uint64_t reserved_shared_bytes = 1024;
  LaunchOccupancy occupancy{
      .registers_per_thread = build.registers,
      .shared_bytes_per_block = static_cast<std::uint32_t>(build.shared_bytes + request.dynamic_shared_bytes),
      .blocks_per_multiprocessor = std::max(1U, build.resident_blocks()),
      .most_warps_per_multiprocessor = device.threads_per_multiprocessor / warp_size};
  const std::uint64_t one_more = occupancy.blocks_per_multiprocessor + 1;
  if (one_more * ((request.block.count() + warp_size - 1) / warp_size) >
      occupancy.most_warps_per_multiprocessor) {
    occupancy.limit = OccupancyLimit::warps;
  } else if (one_more > device.blocks_per_multiprocessor) {
    occupancy.limit = OccupancyLimit::blocks;
  } else if (one_more * (occupancy.shared_bytes_per_block + reserved_shared_bytes) >
             device.shared_bytes_per_multiprocessor) {
    occupancy.limit = OccupancyLimit::shared_memory;
  } else {
    occupancy.limit = OccupancyLimit::registers;
  }
  return occupancy;
}

}  // namespace

/// A profile, with the launch that it was made for.
struct KnownLaunch {
  std::vector<std::byte> parameters;
  Profile profile;
  bool is_complete = true;
  std::uint64_t instructions = 0;  ///< As the device counted them. It is 0 until the launch has run.
  Counters counters;
  LaunchEstimate last;  ///< The last that was made from it. Its advice holds for as long as its times do.

  bool resembles(const LaunchOutcome& outcome) const {
    const auto is_near = [](double a, double b) { return std::max(a, b) <= 1.1 * std::min(a, b); };
    return is_near(instructions, outcome.instructions) &&
           std::ranges::all_of(counter_fields, [&](const CounterField& field) {
             return is_near(counters.*field.value, outcome.launch.counters.*field.value);
           });
  }
};

struct Basis {
  Profile profile;
  LaunchEstimate last;
};

/// The launches of one kernel with one shape.
struct Series {
  MachineKernel* kernel = nullptr;
  LaunchOccupancy occupancy;
  std::list<KnownLaunch> known;  ///< The most recently used comes first.
  double allowance = first_allowance;
};

class Estimator::State {
 public:
  State(const Card& card, DeviceContext context, const Recording& recording)
      : card_(card), context_(std::move(context)), recording_(recording), l2_(card) {}

  void before_launch(const KernelBuild& build, const LaunchRequest& request) {
    if (series_.size() > most_shapes) series_.clear();
    const auto [entry, is_new] =
        series_.try_emplace({request.kernel, request.grid.x, request.grid.y, request.grid.z, request.block.x,
                             request.block.y, request.block.z, request.dynamic_shared_bytes});
    current_ = &entry->second;
    if (is_new) *current_ = {find_kernel(build, request.kernel), occupancy_of(build, request, card_.device)};
    if (current_->kernel != nullptr && !reuses_profile(request))
      sample_ = start_sample(context_, *current_->kernel, request, shape_of(request));
  }

  std::optional<LaunchEstimate> after_launch(const LaunchRequest& request, const LaunchOutcome& outcome) {
    if (current_->kernel == nullptr) return std::nullopt;
    if (sample_.valid()) add_profile(request, sample_.get());
    if (!is_routine(request, outcome))
      current_->allowance += allowed_share * (outcome.instructions + cost_of_a_launch);
    // If a reused profile turns out not to fit, the memory that the launch has left must do for a new one.
    const KnownLaunch& guess = current_->known.front();
    if (guess.instructions != 0 && std::max(guess.instructions, outcome.instructions) >= small_launch &&
        !guess.resembles(outcome))
      add_profile(request, take_sample(context_, *current_->kernel, request, shape_of(request)));
    KnownLaunch& known = current_->known.front();
    if (known.instructions == 0) settle(known, outcome);
    last_instructions_ = outcome.instructions;
    if (known.instructions == outcome.instructions)
      return known.last = estimate(known.profile, outcome.launch, known.last);
    return estimate(last_basis().profile, outcome.launch, known.last);
  }

  Basis last_basis() const {
    const KnownLaunch& known = current_->known.front();
    Basis basis{known.profile, known.last};
    if (known.instructions != last_instructions_)
      basis.profile.scale_blocks(static_cast<double>(last_instructions_) / known.instructions);
    return basis;
  }

  LaunchEstimate repeat_launch(Basis& basis, const Launch& launch) {
    return basis.last = estimate(basis.profile, launch, basis.last);
  }

  void after_transfer(const Call& call) {
    std::vector<L2Contents::Use> uses;
    for (const std::optional<Place>& place : {call.source, call.target}) {
      if (!place) continue;
      const Space space = recording_.buffers[place->buffer].space;
      if (space == Space::global || space == Space::managed)
        uses.push_back(
            {place->buffer, {place->offset, place->offset + call.bytes}, static_cast<double>(call.bytes)});
    }
    // A fill and a copy within the device pass through L2. A copy from the host goes round it.
    if (call.kind == CallKind::fill || uses.size() == 2) {
      l2_.use(uses);
    } else if (!uses.empty() && call.target && uses[0].buffer == call.target->buffer) {
      l2_.evict(uses[0].buffer, uses[0].range);
    }
  }

 private:
  /// Returns null if the lab cannot read the module, which must not end a run that does not depend on it.
  ir::Module* find_module(const KernelBuild& build) {
    const auto [entry, is_new] = modules_.try_emplace(build.ptx.data());
    std::unique_ptr<ir::Module>& module = entry->second;
    if (!is_new) return module.get();
    try {
      module = std::make_unique<ir::Module>(first_module_id + modules_.size(), std::string(build.ptx),
                                            context_.source_index, variables_);
    } catch (const Error&) {
      return nullptr;
    }
    for (const ptx::Declaration& variable : module->syntax().variables) {
      // A variable that only this build has, such as a renumbered string, gets an address with no memory.
      if (variable.space != ptx::StateSpace::shared)
        module->place_variable(variable.name, build.variable_address(variable.name).value_or(0));
    }
    return module.get();
  }

  MachineKernel* find_kernel(const KernelBuild& build, KernelId id) {
    if (const auto found = kernels_.find(id); found != kernels_.end()) return &found->second;
    ir::Module* module = find_module(build);
    if (module == nullptr) return nullptr;
    const ptx::Module& syntax = module->syntax();
    const ptx::Function* function = syntax.find_function(build.name);
    if (function == nullptr || !function->is_kernel || !function->is_defined) return nullptr;
    return &kernels_.emplace(id, make_machine_kernel(*module, function - syntax.functions.data(), card_))
                .first->second;
  }

  /// Whether a launch had the very parameters and counts of one that has been sampled. Such launches are no
  /// reason to sample again.
  bool is_routine(const LaunchRequest& request, const LaunchOutcome& outcome) const {
    return std::ranges::any_of(current_->known, [&](const KnownLaunch& known) {
      return known.instructions == outcome.instructions && known.counters == outcome.launch.counters &&
             std::ranges::equal(known.parameters, request.parameters);
    });
  }

  /// Brings the profile that is to be reused to the front, if there is one.
  bool reuses_profile(const LaunchRequest& request) {
    std::list<KnownLaunch>& known = current_->known;
    if (current_->allowance > 0 || known.empty()) return false;
    const auto same = std::ranges::find_if(known, [&](const KnownLaunch& launch) {
      return std::ranges::equal(launch.parameters, request.parameters);
    });
    if (same != known.end()) known.splice(known.begin(), known, same);
    return same != known.end() || known.front().instructions < small_launch;
  }

  LaunchShape shape_of(const LaunchRequest& request) const {
    return {request.grid.count(), static_cast<std::uint32_t>(request.block.count()),
            card_.device.multiprocessors, current_->occupancy.blocks_per_multiprocessor};
  }

  void add_profile(const LaunchRequest& request, const Sample& sample) {
    Series& series = *current_;
    series.allowance -= cost_of_a_sample + sample.instructions + cost_of_a_sampled_line * sample.lines.size();
    series.known.push_front(
        {{request.parameters.begin(), request.parameters.end()},
         make_profile(sample, *series.kernel, shape_of(request), series.occupancy, context_.memory, card_),
         sample.is_complete});
    if (series.known.size() > most_profiles_of_a_shape) series.known.pop_back();
  }

  /// Blocks that the trial gave up are assumed to have gone on as they began, for as many requests to memory
  /// as the launch itself made.
  static void settle(KnownLaunch& known, const LaunchOutcome& outcome) {
    known.instructions = std::max<std::uint64_t>(1, outcome.instructions);
    known.counters = outcome.launch.counters;
    if (known.is_complete) return;
    Profile& profile = known.profile;
    const double factor = profile.requests > 0 ? memory_requests(known.counters) / profile.requests
                                               : outcome.instructions / unoptimised_instructions_for_each /
                                                     profile.demand.work[Unit::issue];
    profile.scale_blocks(std::max(1.0, factor));
  }

  LaunchEstimate estimate(const Profile& profile, const Launch& launch, const LaunchEstimate& last) {
    const Prediction prediction = predict(profile.demand, l2_, card_);
    LaunchEstimate estimate{
        .ms = prediction.ms,
        .limit = prediction.limit,
        .alone_ms = prediction.alone_ms,
        .flops = profile.flops,
        .requested_bytes = profile.requested_bytes,
        .device_memory_bytes = prediction.device_memory_bytes,
        .occupancy = profile.occupancy,
        .advice = prediction.alone_ms == last.alone_ms
                      ? last.advice
                      : advise({profile, prediction, l2_, card_, recording_.sources, launch.in_library})};
    if (2 * profile.tensor_flops > profile.flops) {
      const double cycles_in_a_second = 1e3 * card_.device.clock_kilohertz * card_.device.multiprocessors;
      estimate.tensor_peak_flops = profile.tensor_flops / profile.tensor_cycles * cycles_in_a_second;
    }
    std::vector<L2Contents::Use> uses;
    uses.reserve(profile.demand.buffers.size());
    for (const BufferTraffic& buffer : profile.demand.buffers)
      uses.push_back({buffer.buffer, buffer.extent, footprint_of(buffer)});
    l2_.use(uses);
    return estimate;
  }

  const Card& card_;
  DeviceContext context_;
  const Recording& recording_;
  L2Contents l2_;
  std::vector<Variable> variables_;  ///< An optimised module has none, but it needs a list.
  std::map<const char*, std::unique_ptr<ir::Module>> modules_;  ///< By their text.
  std::map<KernelId, MachineKernel> kernels_;
  std::map<std::array<std::uint64_t, 8>, Series> series_;
  Series* current_ = nullptr;  ///< That of the launch that is running.
  std::uint64_t last_instructions_ = 0;
  /// The running launch's sample. It comes last, so that its trial has ended before the kernels are
  /// destroyed.
  std::future<Sample> sample_;
};

Estimator::Estimator(const Card& card, DeviceContext context, const Recording& recording)
    : state_(std::make_unique<State>(card, std::move(context), recording)) {}

Estimator::~Estimator() = default;

void Estimator::before_launch(const KernelBuild& build, const LaunchRequest& request) {
  state_->before_launch(build, request);
}

std::optional<LaunchEstimate> Estimator::after_launch(const LaunchRequest& request,
                                                      const LaunchOutcome& outcome) {
  return state_->after_launch(request, outcome);
}

std::shared_ptr<Basis> Estimator::last_basis() const { return std::make_shared<Basis>(state_->last_basis()); }

LaunchEstimate Estimator::repeat_launch(Basis& basis, const Launch& launch) {
  return state_->repeat_launch(basis, launch);
}

void Estimator::after_transfer(const Call& call) { state_->after_transfer(call); }

}  // namespace stridelab::timing
