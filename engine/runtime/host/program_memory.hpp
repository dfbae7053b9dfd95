#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "device/memory.hpp"
#include "support/error.hpp"

struct Order;

namespace stridelab::runtime {

/// The system refuses the lab something that every run needs. The message includes the remedy.
class ForbiddenBySystem : public Error {
 public:
  using Error::Error;
};

/// The memory that the program's host code can reach. Every address comes from the program, so any access
/// may fail.
class ProgramMemory {
 public:
  explicit ProgramMemory(Memory& memory) : memory_(memory) {}

  /// Has the client carry out an order, and returns its errno, or 0.
  using CommandClient = std::function<std::uint64_t(const Order&)>;

  /// Finds a way to read and a way to write that this system allows. Throws ForbiddenBySystem if there is
  /// none, so that a failed access later is always the program's own mistake.
  void attach(pid_t pid, std::uint64_t heap_table, CommandClient command);

  [[nodiscard]] bool read(std::uint64_t address, std::span<std::byte> bytes) const;
  [[nodiscard]] bool write(std::uint64_t address, std::span<const std::byte> bytes);

  template <class T>
  std::optional<T> read(std::uint64_t address) const {
    T value{};
    if (!read(address, std::as_writable_bytes(std::span(&value, 1)))) return std::nullopt;
    return value;
  }
  std::optional<std::string> read_string(std::uint64_t address) const;
  /// The size of the block from malloc or new that starts at `address`, if the client noted it.
  std::optional<std::uint64_t> heap_block_size(std::uint64_t address) const;
  /// The block that holds an address, if it is among the last few that the program has freed.
  std::optional<ByteRange> freed_block_at(std::uint64_t address) const;

 private:
  enum class Direction : std::uint8_t { read, write };

  bool transfer(Direction direction, std::uint64_t address, std::byte* bytes, std::size_t size) const;
  /// Each of these moves some of the bytes, and returns how many, or else -1.
  ssize_t transfer_directly(Direction direction, std::uint64_t address, std::span<std::byte> bytes) const;
  ssize_t write_through_client(std::uint64_t address, std::span<const std::byte> bytes) const;

  Memory& memory_;
  pid_t pid_ = 0;
  std::uint64_t heap_table_ = 0;
  UniqueFd memory_file_;  ///< Open only where the quicker system calls are forbidden.
  CommandClient client_;  ///< Set only where the lab may read the program's memory but not write it.
};

}  // namespace stridelab::runtime
