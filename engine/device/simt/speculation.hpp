#pragma once

#include "device/memory.hpp"
#include "device/simt/access_form.hpp"
#include "device/simt/warp.hpp"

namespace stridelab::simt {

/// The ways in which an instruction can use an allocation. Each is one bit.
enum class Usage : std::uint8_t {
  read = 1,
  store = 2,
  reduction = 4,  ///< An atomic whose result is not used, so that it can be carried out later.
  update = 8,     ///< Any other atomic.
};

/// For each allocation, the bits of all the ways in which a launch has used it so far.
using Usages = std::map<const Allocation*, unsigned>;

/// Keeps the writes of speculative blocks away from the run's memory. The memory unit sends accesses to
/// allocations through this whenever the launch has one. Any of its functions may throw SpeculationFailed.
class Speculation {
 public:
  /// For each page of an allocation, the number of its private copy, counted from 1, or 0 if it has none.
  using PageTable = std::vector<std::uint32_t>;

  /// How an instruction reaches an allocation. If neither field is set, it uses the real memory.
  struct Strategy {
    PageTable* pages = nullptr;  ///< It goes through `redirect`.
    bool defers = false;         ///< It goes through `defer` or `defer_store`.
  };

  virtual ~Speculation() = default;

  virtual Strategy strategy_for(const Allocation& allocation, Usage usage) = 0;
  /// Fails unless the launch only reads the allocation. Texture fetches need this, as they bypass the copies.
  virtual void require_unwritten(const Allocation& allocation) const = 0;
  /// Points an access at the private copies of its pages. Returns the base of the new `offsets` and
  /// `pattern`.
  virtual std::byte* redirect(PageTable& table, std::byte* data, LaneMask lanes, std::uint32_t width,
                              Offsets& offsets, AddressPattern& pattern) = 0;
  /// Saves a store and its values, or a reduction and its operands, to be carried out later and in order.
  virtual void defer(const action::MemoryAccess& access, std::byte* data, const Offsets& offsets,
                     LaneMask lanes, const std::byte* values) = 0;
  /// The same for a store that has a form, and whose first lane goes to `first`.
  virtual void defer_store(std::byte* first, const AccessForm& form, const std::byte* values) = 0;
};

}  // namespace stridelab::simt
