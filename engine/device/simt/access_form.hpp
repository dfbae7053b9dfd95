#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "device/simt/lane_loops.hpp"

// An address that is computed from threadIdx has the same differences between its lanes in warp after warp,
// and only its first lane's value changes. Such a set of differences is an access's *form*. It takes a few
// vector instructions to prove that an access has a form that was met before. Bounds, alignment and the way
// to move the data then follow from the first lane alone, and so do most of the observer's checks.
namespace stridelab::simt {

/// An instruction that loads or stores, and the region that it goes to.
struct AccessTarget {
  const action::MemoryAccess* access = nullptr;
  std::uint32_t bases = 0;  ///< The offsets of its address registers.
  std::uint32_t indices = 0;
  bool has_constant_base = false;
  std::uint64_t origin = 0;  ///< The region's address and size.
  std::uint64_t size = 0;
};

class AccessForm {
 public:
  /// What `place` gives for an access that does not have the form, or that is out of bounds or misaligned.
  static constexpr std::int64_t misfit = -1;

  /// Takes the form of an access whose `offsets` are in bounds and aligned, and span less than 2 GiB.
  AccessForm(std::uint32_t number, const AccessTarget& target, const std::byte* registers, LaneMask lanes,
             const Offsets& offsets, const AddressPattern& pattern);

  std::uint32_t number() const { return number_; }
  LaneMask lanes() const { return lanes_; }
  std::uint32_t width() const { return width_; }
  /// How far the last lane lies from the first.
  std::int64_t last_delta() const { return last_delta_; }
  /// The pattern of an access that starts at 0.
  const AddressPattern& pattern() const { return pattern_; }
  bool belongs_to(const AccessTarget& target) const {
    return target.access == target_.access && target.origin == target_.origin;
  }

  /// Returns the first lane's offset in the region, if the registers hold an access of this form.
  std::int64_t place(const std::byte* registers) const;
  /// Does the same, and also loads the lanes' values from the region's `data` unless the access is a misfit.
  /// `is_proved` says that the registers are known to have the form, so that only the bounds need checking.
  std::int64_t place_and_load(const std::byte* registers, const std::byte* data, std::byte* values,
                              bool is_proved) const {
    return loader_(*this, registers, data, values, is_proved);
  }
  /// Stores the lanes' values, the first of them at `first`. Returns the lanes that left memory as it was.
  LaneMask store(std::byte* first, const std::byte* values) const;
  /// Gives what compute_offsets would, for an access that has been placed at `start`.
  void expand(std::int64_t start, Offsets& offsets, AddressPattern& pattern) const;

 private:
  /// Values are moved in groups of eight lanes, which fill a vector register if they have 4 bytes each.
  static constexpr std::uint32_t group_lanes = 8;
  static constexpr std::uint32_t groups = warp_size / group_lanes;
  enum class Group : std::uint8_t { consecutive, uniform, scattered, partial };

  Group classify(std::uint32_t group) const;
  bool has_deltas(const std::byte* registers, std::uint64_t base, std::uint32_t index, LaneMask lanes) const;
  /// `lanes` are the form's, which the caller may know as a constant.
  std::int64_t find_start(const std::byte* registers, LaneMask lanes, bool is_proved = false) const;
  template <std::size_t Width>
  void load_as(const std::byte* first, std::byte* values) const;
  template <std::size_t Width>
  LaneMask store_as(std::byte* first, const std::byte* values) const;

  // The ways to do `place_and_load`. The first two are for 32 words, in groups that are all of one kind.
  using Loader = std::int64_t(const AccessForm& form, const std::byte* registers, const std::byte* data,
                              std::byte* values, bool is_proved);
  static Loader load_consecutive_words, load_uniform_words, load_anything;

  // How each lane's index, base and offset differ from the first lane's. They are 0 in idle lanes.
  alignas(64) PerLane<std::uint32_t> index_deltas_{};
  PerLane<std::uint64_t> base_deltas_{};
  PerLane<std::int32_t> deltas_{};

  Loader* loader_;
  std::int64_t last_delta_;
  LaneMask lanes_;
  std::uint32_t first_base_;  ///< Where the first lane's base and index lie in the register file.
  std::uint32_t first_index_;
  std::uint32_t width_;
  std::uint32_t flip_;
  std::uint32_t shift_;
  std::uint64_t constant_;
  /// No lane's index wraps round if the first lane's lies from `least_index_` to that plus `index_room_`.
  std::uint32_t least_index_ = 0;
  std::uint32_t index_room_ = 0;
  /// The same for the first lane's offset, which keeps all the lanes in bounds.
  std::uint64_t least_start_ = 0;
  std::uint64_t start_room_ = 0;
  std::array<Group, groups> groups_{};
  std::uint32_t number_;
  AccessTarget target_;
  AddressPattern pattern_;
};

/// The forms of one launch's accesses. A form is made only when its outline comes a second time, so neither a
/// short launch nor an address that depends on data pays for any.
class FormTable {
 public:
  /// A hash of the instruction, its region, its lanes, and the distances between three of them.
  using Outline = std::uint32_t;
  struct Entry {
    Outline outline = 0;
    std::uint32_t form = 0;  ///< Its number, which counts from 1.
  };

  explicit FormTable(std::size_t instructions);

  /// Returns the entry for the access in the registers, or null if its outline is new.
  Entry* look_up(const AccessTarget& target, const std::byte* registers, LaneMask lanes);
  const AccessForm& form(const Entry& entry) const { return *forms_[entry.form - 1]; }
  /// Gives an entry the form of an access that is in bounds and aligned. Returns null if it is too wide.
  const AccessForm* add(Entry& entry, const AccessTarget& target, const std::byte* registers, LaneMask lanes,
                        const Offsets& offsets, const AddressPattern& pattern);

 private:
  std::size_t capacity_;
  std::vector<Entry> entries_;  ///< A hash table with open addressing. It is empty until it is first used.
  std::vector<std::unique_ptr<AccessForm>> forms_;
};

}  // namespace stridelab::simt
