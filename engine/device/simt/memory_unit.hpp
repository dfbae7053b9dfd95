#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "device/simt/regions.hpp"
#include "device/simt/speculation.hpp"

namespace stridelab::simt {

/// Copies the lanes' values from the registers `slots` into `values`, which is laid out as in an Access
/// event.
void pack_values(const action::MemoryAccess& access, std::span<const ir::Slot> slots, const Lanes& lanes,
                 std::byte* values);

/// Carries out loads, stores and atomics, makes the bad ones harmless, and reports them all.
class MemoryUnit {
 public:
  explicit MemoryUnit(LaunchState& launch);

  const Regions& regions() const { return regions_; }
  const Usages& usages() const { return usages_; }
  /// Carries out the access that is number `action` among the kernel's actions.
  void access(std::uint32_t action, const Lanes& lanes) { access(action, lanes, lanes.registers().data()); }
  [[gnu::always_inline]] void access(std::uint32_t action, const Lanes& lanes, std::byte* registers) {
    InlineCache& cache = caches_[action];
    if (cache.load_lanes != lanes.mask || !load_in_form(cache, lanes, registers, registers + cache.values))
      access_anew(cache, action, lanes);
  }
  /// Must be called whenever other lanes start to run, and whenever a loop is entered. Within such a stretch,
  /// a load that keeps its form has to prove it only once.
  void begin_stretch() { ++stretch_; }
  void create_local(const ir::Action& action, const Lanes& lanes);

 private:
  /// A stack variable that has the same offset in every thread, and whose accesses are not reported. Code
  /// that is built with -G keeps many variables like this, so they have a fast path.
  struct Variable {
    std::uint64_t base = 0;  ///< What the instruction's address register holds when it goes there.
    std::uint32_t start = ir::none;
  };

  /// What is remembered for one instruction, above all the region that it went to last time. Nearly always
  /// all its lanes go there again, so no lookup is needed.
  struct InlineCache {
    const ir::Action* action = nullptr;
    const action::MemoryAccess* access = nullptr;
    AccessTarget target;
    /// The form of the last access, if it had one. `event` is then ready for another of that form.
    const AccessForm* form = nullptr;
    /// The lanes of `form` if the instruction loads straight from the region into a register, and otherwise
    /// 0.
    LaneMask load_lanes = 0;
    bool may_have_form = false;
    bool keeps_form = false;  ///< See ir::Action::keeps_form.
    /// If it does, the stretch in which a load was last found to have `form`.
    std::uint64_t proved_in = 0;
    /// The register that holds the values, if it is already laid out as an event needs them. They are then
    /// not copied.
    std::uint32_t values = ir::none;
    /// The instruction could use the fast path for a Variable: its values fill whole registers, and its
    /// address is one register plus a constant.
    bool may_be_variable = false;
    Variable variable;
    Region region;
    Speculation::Strategy strategy;
    bool is_open = false;      ///< The region allows this instruction, unless it has been freed.
    bool has_expired = false;  ///< The region is local to a function that has returned.
    std::int64_t previous_start = 0;
    Access event;  ///< The event to report, with the fields that never change already filled in.
  };

  /// The lanes of an instruction that are meant for one region.
  struct Part {
    LaneMask lanes = 0;
    LaneMask outside = 0;
    LaneMask misaligned = 0;
    bool continues_request = false;
    bool freed = false;
  };

  /// The quickest path. Returns false, with nothing done, unless the access has the cached form.
  [[gnu::always_inline]] bool load_in_form(InlineCache& cache, const Lanes& lanes, const std::byte* registers,
                                           std::byte* values) {
    const Allocation* const allocation = cache.region.allocation;
    const std::byte* const data =
        allocation != nullptr ? allocation->data : lanes.block.shared.data() + cache.region.start;
    if (data == nullptr) return false;
    const std::int64_t start =
        cache.form->place_and_load(registers, data, values, cache.proved_in == stretch_);
    if (start == AccessForm::misfit) return false;
    if (cache.keeps_form) cache.proved_in = stretch_;
    if (allocation != nullptr) prefetch_ahead(cache, data, start, cache.form->last_delta());
    report_in_form(cache, lanes, start, values);
    return true;
  }
  [[gnu::always_inline]] void report_in_form(InlineCache& cache, const Lanes& lanes, std::int64_t start,
                                             const std::byte* values) {
    cache.event.warp = lanes.warp.id;
    cache.event.slot = lanes.block.slot;
    cache.event.start = start;
    cache.event.values = values;
    observer_.accessed(cache.event);
  }
  /// Prefetches where this instruction is likely to go two iterations from now. A warp runs its whole loop
  /// before the next warp begins, so a grid-stride loop jumps further than the host's own prefetcher follows.
  [[gnu::always_inline]] static void prefetch_ahead(InlineCache& cache, const std::byte* data,
                                                    std::int64_t start, std::int64_t last_delta) {
    const std::int64_t step = start - std::exchange(cache.previous_start, start);
    const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(data) + start + 2 * step;
    __builtin_prefetch(reinterpret_cast<const void*>(ahead));
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + last_delta));
  }

  void access_anew(InlineCache& cache, std::uint32_t action, const Lanes& lanes);
  void prepare(InlineCache& cache, const ir::Action& action);
  /// Caches another form that the access seems to have, which may be a new one. Returns false if there is
  /// none.
  bool find_form(InlineCache& cache, const Lanes& lanes);
  /// Returns false, with nothing done, if the access has no form.
  bool access_by_form(InlineCache& cache, const Lanes& lanes, std::byte* values);
  /// Returns false, with nothing done, unless the access has the cached form.
  bool access_in_form(InlineCache& cache, const Lanes& lanes, std::byte* values);
  static void set_form(InlineCache& cache, const AccessForm* form);
  /// Returns false, with nothing done, unless all the lanes go to the cached variable.
  static bool access_variable(const InlineCache& cache, const Lanes& lanes);
  /// Points the cache at the region that `address` is meant for.
  void retarget(InlineCache& cache, std::uint64_t address);
  /// Computes `offsets_` and `pattern_`, relative to the cached region.
  void locate(const InlineCache& cache, const Lanes& lanes, LaneMask mask);
  /// The slow path, for lanes that miss the cached region, go to several regions, or are out of bounds.
  void access_by_parts(InlineCache& cache, const Lanes& lanes, std::byte* values);
  Part classify_lanes(const InlineCache& cache, LaneMask lanes);
  /// Makes the lanes that are out of bounds harmless, and raises the error that a GPU would.
  void suppress(const InlineCache& cache, const Lanes& lanes, LaneMask outside, std::byte* values);
  /// Moves the data. Returns the lanes whose store or atomic left memory as it was.
  LaneMask transfer(InlineCache& cache, const Lanes& lanes, LaneMask mask, std::byte* values);
  LaneMask transfer_speculatively(const InlineCache& cache, const Lanes& lanes, LaneMask mask,
                                  std::byte* values);
  LaneMask move(const InlineCache& cache, const Lanes& lanes, LaneMask mask, std::byte* data,
                const Offsets& offsets, const AddressPattern& pattern, std::byte* values);
  void transfer_local(InlineCache& cache, const Lanes& lanes, LaneMask mask, std::byte* values);
  LaneMask update(const InlineCache& cache, const Lanes& lanes, LaneMask mask, std::byte* data,
                  const Offsets& offsets);
  void report(InlineCache& cache, const Lanes& lanes, Part part, LaneMask unchanged, const std::byte* values);

  /// Adds to the event what is particular to a matrix instruction, and reports any misuse of one.
  void describe_fragment(InlineCache& cache, const Lanes& lanes);

  static constexpr std::size_t widest = 32;

  LaunchState& launch_;
  Observer& observer_;
  Regions regions_;
  std::vector<InlineCache> caches_;  ///< For each action.
  FormTable forms_;
  Usages usages_;
  std::uint64_t local_bytes_ = 0;
  std::uint64_t stretch_ = 1;
  AddressPattern pattern_;
  alignas(64) Offsets offsets_{};
  alignas(64) std::array<std::byte, widest * warp_size> values_{};
  alignas(64) std::array<std::byte, sizeof(std::uint64_t) * warp_size> previous_{};
};

}  // namespace stridelab::simt
