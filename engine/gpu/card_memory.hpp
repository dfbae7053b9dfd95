#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "device/memory.hpp"
#include "gpu/card.hpp"
#include "gpu/probe_format.hpp"

namespace stridelab::gpu {

/// Memory on a card that the lab uses for itself, and that grows on demand.
class Scratch {
 public:
  explicit Scratch(Card& card) : card_(card) {}

  std::uint64_t address() const { return address_; }
  std::uint64_t bytes() const { return bytes_; }
  /// Makes it at least this large. If it has to grow, it moves and loses its contents.
  void make_room(std::uint64_t bytes);

 private:
  Card& card_;
  std::uint64_t address_ = 0;
  std::uint64_t bytes_ = 0;
};

/// The card's copy of a run's Memory. Between launches, the run's own copy is the one that counts. Each
/// allocation lies wherever the driver puts it, since no driver promises an address, and Windows' refuses to
/// reserve a range as wide as the one that the program's addresses come from.
class CardMemory {
 public:
  CardMemory(Card& card, const Memory& memory) : card_(card), memory_(memory) {}

  /// Takes away the allocations that have been freed, and returns how many bytes the new ones need.
  std::uint64_t drop_freed();
  /// Gives the card each live allocation as it is now.
  void upload();
  void download(const Allocation& allocation);
  /// In order of address.
  std::vector<Mapping> mappings() const;

 private:
  /// The live allocations that the card does not have yet.
  std::vector<const Allocation*> missing() const;

  Card& card_;
  const Memory& memory_;
  std::map<const Allocation*, std::uint64_t> places_;
};

/// The place on the card of an address that lies in one of `mappings`.
std::uint64_t real_address(const std::vector<Mapping>& mappings, std::uint64_t address);

}  // namespace stridelab::gpu
