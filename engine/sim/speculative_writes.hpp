#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "device/simt/speculation.hpp"

namespace stridelab::sim {

/// Striped locks, which keep one thread from copying a page while another commits to it.
class PageLocks {
 public:
  std::mutex& of(const std::byte* page) {
    return stripes_[(reinterpret_cast<std::uintptr_t>(page) >> 15) % stripes_.size()].mutex;
  }

 private:
  struct alignas(64) Stripe {
    std::mutex mutex;
  };
  std::array<Stripe, 127> stripes_;
};

/// The run's allocations as a batch of speculative blocks sees them.
///
/// An allocation that the launch has only read is read in place. If it has had only stores, or only
/// reductions, new ones are saved for the commit. For any other, each page is copied when it is first
/// touched. An access that does not fit how the launch has used the allocation so far, or that would take too
/// much memory, throws SpeculationFailed.
class SpeculativeWrites final : public simt::Speculation {
 public:
  SpeculativeWrites(const simt::Usages& usages, PageLocks& locks) : usages_(usages), locks_(locks) {}

  Strategy strategy_for(const Allocation& allocation, simt::Usage usage) override;
  void require_unwritten(const Allocation& allocation) const override;
  std::byte* redirect(PageTable& table, std::byte* data, LaneMask lanes, std::uint32_t width,
                      simt::Offsets& offsets, simt::AddressPattern& pattern) override;
  void defer(const action::MemoryAccess& access, std::byte* data, const simt::Offsets& offsets,
             LaneMask lanes, const std::byte* values) override;
  void defer_store(std::byte* first, const simt::AccessForm& form, const std::byte* values) override;

  /// Validates and applies the writes, once all earlier blocks have ended. If every byte that the blocks
  /// touched still holds what they found there, they did just what they would have done in order. If not,
  /// this returns false and changes nothing.
  bool commit();
  /// For each store that the last commit made, the lanes that left memory as it was.
  std::span<const LaneMask> unchanged() const { return unchanged_; }

 private:
  static constexpr std::uint32_t page_bytes = 1024;
  static constexpr std::uint32_t line_bytes = 64;

  struct Page {
    Page(std::byte* from, std::uint32_t* place, std::mutex& lock);
    void touch(std::uint32_t begin, std::uint32_t end);
    bool is_current() const;
    void write_back() const;

    alignas(line_bytes) std::array<std::byte, page_bytes> bytes;
    std::array<std::byte, page_bytes> found;
    std::array<std::uint64_t, page_bytes / line_bytes> touched{};  ///< A bit for each byte.
    std::byte* home;
    std::uint32_t* entry;  ///< Its entry in the allocation's PageTable.
  };
  /// A store or a reduction. Its values are in `saved_`, and its offsets follow them if it has no form.
  struct Deferred {
    std::byte* origin =
        nullptr;  ///< Where its first lane goes if it has a form, and otherwise its allocation.
    const simt::AccessForm* form = nullptr;
    isa::AtomicFunction update = nullptr;  ///< Null for a store.
    LaneMask lanes = 0;
    std::uint32_t width = 0;
  };

  /// Marks some bytes of one page as touched, copying the page if need be. Returns their offset among the
  /// copies.
  std::int64_t touch(PageTable& table, std::byte* data, std::uint64_t offset, std::uint32_t bytes);
  void save(const void* bytes, std::size_t count);
  void apply_deferred();

  const simt::Usages& usages_;
  PageLocks& locks_;
  std::map<const Allocation*, PageTable> tables_;
  std::vector<Page> pages_;
  std::vector<Deferred> deferred_;
  std::vector<std::byte> saved_;
  std::size_t saved_bytes_ = 0;  ///< How much of it is in use.
  std::vector<LaneMask> unchanged_;
};

}  // namespace stridelab::sim
