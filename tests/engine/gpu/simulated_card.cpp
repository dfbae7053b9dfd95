#include "simulated_card.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "sim/simulator.hpp"
#include "support/files.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"

namespace stridelab::gpu::testing {
namespace {

using std::uint64_t;

constexpr uint64_t settings_address = 0x1000;

/// The checks are there to keep a real card from faulting.
struct Strict final : Observer {
  void accessed(const Access& access) override {
    is_clean = is_clean && (access.outside | access.misaligned) == 0;
  }
  void faulted(const Fault& fault) override {
    const auto* mismatch = std::get_if<fault::BarrierMismatch>(&fault.detail);
    is_clean = is_clean && mismatch != nullptr;
  }
  bool is_clean = true;
};

class SimulatedCard final : public Card {
 public:
  explicit SimulatedCard(SimulatedModel model) : model_(model) {
    mapped_[settings_address].resize(sizeof(ProbeSettings));
  }

  std::span<std::byte> window() override { return {window_.get(), window_bytes}; }

 private:
  uint64_t answer(const request::Any& request, std::chrono::milliseconds /*limit*/,
                  const std::stop_token& /*stop*/) override {
    if (has_faulted_) throw Error("A card was used after a fault.");
    return std::visit([&](const auto& asked) { return serve(asked); }, request);
  }

  std::byte* at(uint64_t address) {
    auto& [start, bytes] = *std::prev(mapped_.upper_bound(address));
    return bytes.data() + (address - start);
  }

  std::string text() const { return reinterpret_cast<const char*>(window_.get()); }

  uint64_t copy(void* to, const void* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
    return 0;
  }

  uint64_t serve(const auto& /*request*/) { throw Error("The simulated card cannot do that."); }
  uint64_t serve(const request::FreeMemory& /*query*/) {
    uint64_t free = model_.memory_bytes;
    for (const auto& [address, bytes] : mapped_) free -= bytes.size();
    return free;
  }
  uint64_t serve(const request::Allocate& allocate) {
    if (allocate.bytes > serve(request::FreeMemory{})) throw Error("The simulated card's memory is full.");
    next_address_ += model_.memory_bytes + request::Allocate::alignment;
    mapped_[next_address_].resize(allocate.bytes);
    return next_address_;
  }
  uint64_t serve(const request::Free& free) { return mapped_.extract(free.address).mapped().size(); }
  uint64_t serve(const request::Write& write) { return copy(at(write.address), window_.get(), write.bytes); }
  uint64_t serve(const request::Read& read) { return copy(window_.get(), at(read.address), read.bytes); }
  uint64_t serve(const request::Copy& move) { return copy(at(move.to), at(move.from), move.bytes); }
  uint64_t serve(const request::TimeCopy& copy) {
    serve(request::Free{serve(request::Allocate{copy.bytes})});
    return 1000;
  }
  uint64_t serve(const request::Registers& /*query*/) { return 16; }
  uint64_t serve(const request::Occupancy& /*query*/) { return 4; }
  uint64_t serve(const request::FindVariable& /*find*/) {
    return text() == "probe_settings" ? settings_address : 0;
  }
  uint64_t serve(const request::FindFunction& find) {
    functions_.emplace_back(find.module, text());
    return functions_.size();
  }

  uint64_t serve(const request::Open& /*open*/) {
    const DeviceProperties plain;
    const CardFacts facts{{"simulated card"},
                          plain.major,
                          plain.minor,
                          model_.memory_bytes,
                          plain.multiprocessors,
                          {plain.threads_per_multiprocessor, plain.blocks_per_multiprocessor,
                           plain.registers_per_multiprocessor, plain.shared_bytes_per_multiprocessor},
                          plain.shared_bytes_per_block_opt_in,
                          0,
                          model_.has_watchdog};
    return copy(window_.get(), &facts, sizeof facts);
  }

  uint64_t serve(const request::Load& /*load*/) {
    modules_.push_back(text());
    const TemporaryFolder folder;
    write_file_atomically(folder.path() / "module.ptx", modules_.back());
    const CommandResult result =
        run_command({{STRIDELAB_PTXAS, "-O0", "-arch=sm_90", "module.ptx"}, folder.path()});
    if (result.exit_code != 0) throw Error("ptxas refuses a module: " + result.output);
    return modules_.size();
  }

  std::vector<Allocation*> lay_out(Memory& memory) const {
    std::vector<Allocation*> places;
    for (const auto& [address, bytes] : mapped_) {
      if (address != settings_address)
        places.push_back(memory.mirror({.bytes = bytes.size(), .address = address}));
    }
    return places;
  }

  uint64_t serve(const request::RunKernel& launch) {
    const auto& [module, name] = functions_.at(launch.shape.function - 1);
    const std::string& ptx = modules_.at(module - 1);
    if (name == checked_entry) {
      const std::optional<uint64_t> instructions = simulate(ptx, name, launch);
      if (!instructions) throw Error("A checked kernel would have faulted or hung on a real card.");
      return *instructions;
    }
    // To save time, the repeats of a timed kernel are not run.
    has_faulted_ = !model_.untouched_ns || contains(ptx, ", debug") ||
                   (timed_.insert(name).second && !simulate(ptx, name, launch));
    if (has_faulted_) throw KernelFault("A_FAULT");
    return *model_.untouched_ns;
  }

  /// Returns how many instructions the kernel ran, or nothing if it faulted or hung.
  std::optional<uint64_t> simulate(const std::string& ptx, const std::string& name,
                                   const request::RunKernel& launch) {
    std::vector<Buffer> buffers;
    std::vector<Variable> variables;
    const std::map<uint64_t, Texture> textures;
    Memory memory(buffers);
    const std::vector<Allocation*> places = lay_out(memory);
    for (const Allocation* place : places) copy(place->data, at(place->address), place->size);

    const auto device =
        make_simulator({memory, variables, textures, [](std::string_view) { return std::nullopt; }});
    const ModuleId module = device->load_module(ptx);
    if (const auto settings = device->find_variable(module, "probe_settings"))
      copy(memory.nearest(*settings)->data, at(settings_address), sizeof(ProbeSettings));
    Strict strict;
    const LaunchResult result = device->launch({.kernel = device->find_kernel(module, name).value().id,
                                                .grid = launch.shape.grid,
                                                .block = launch.shape.block,
                                                .dynamic_shared_bytes = launch.shape.shared_bytes,
                                                .parameters = window().first(launch.parameter_bytes),
                                                .seed = 7,
                                                .instruction_budget = 1'000'000'000},
                                               strict);
    if (!strict.is_clean || result.abandoned) return std::nullopt;
    for (const Allocation* place : places) copy(at(place->address), place->data, place->size);
    return result.instructions;
  }

  SimulatedModel model_;
  uint64_t next_address_ = 0x7000'0000'0000;
  std::unique_ptr<std::byte[]> window_ = std::make_unique_for_overwrite<std::byte[]>(window_bytes);
  std::map<uint64_t, std::vector<std::byte>> mapped_;
  std::vector<std::string> modules_;
  std::vector<std::pair<uint64_t, std::string>> functions_;
  std::set<std::string> timed_;
  bool has_faulted_ = false;
};

}  // namespace

DeviceMaker simulated_gpu_maker(GpuOptions options, LaunchLimits limits, SimulatedModel model) {
  limits.first_log_bytes = 1;
  return [=](const DeviceContext& context) {
    return make_card_device([model] { return std::make_shared<SimulatedCard>(model); }, context, options,
                            limits);
  };
}

}  // namespace stridelab::gpu::testing
