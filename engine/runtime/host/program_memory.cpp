#include "runtime/host/program_memory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "client/mailbox.h"

namespace stridelab::runtime {
namespace {

constexpr std::size_t most_string_bytes = 1 << 16;

std::string forbidden(std::string_view access) {
  return fmt::format(
      "This system does not let the lab {} the memory of a program that it has started, so no program can "
      "run "
      "here. This is not a mistake in your program. Ask the system's administrator to allow ptrace between a "
      "process and its child (kernel.yama.ptrace_scope must be 0 or 1), or use another machine.",
      access);
}

}  // namespace

void ProgramMemory::attach(pid_t pid, std::uint64_t heap_table, CommandClient command) {
  pid_ = pid;
  heap_table_ = heap_table;
  std::optional<HeapSlot> sample = read<HeapSlot>(heap_table);
  // A program that has been killed meanwhile says nothing about the system.
  if (!sample && errno == ESRCH) return;
  if (!sample) {
    memory_file_ = UniqueFd(::open(fmt::format("/proc/{}/mem", pid).c_str(), O_RDWR | O_CLOEXEC));
    if (memory_file_) sample = read<HeapSlot>(heap_table);
  }
  if (!sample) throw ForbiddenBySystem(forbidden("read"));
  const auto bytes = std::as_bytes(std::span(&*sample, 1));
  if (write(heap_table, bytes)) return;
  // gVisor is such a system.
  client_ = std::move(command);
  if (!write(heap_table, bytes)) throw ForbiddenBySystem(forbidden("write"));
}

ssize_t ProgramMemory::transfer_directly(Direction direction, std::uint64_t address,
                                         std::span<std::byte> bytes) const {
  const bool reading = direction == Direction::read;
  const iovec local{bytes.data(), bytes.size()};
  if (memory_file_)
    return (reading ? ::preadv : ::pwritev)(memory_file_.get(), &local, 1, static_cast<off_t>(address));
  const iovec remote{reinterpret_cast<void*>(address), bytes.size()};
  return (reading ? ::process_vm_readv : ::process_vm_writev)(pid_, &local, 1, &remote, 1, 0);
}

ssize_t ProgramMemory::write_through_client(std::uint64_t address, std::span<const std::byte> bytes) const {
  const ssize_t size = ::pwrite(memory_.shared_file(), bytes.data(),
                                std::min(bytes.size(), sizeof Mailbox::parcel), offsetof(Mailbox, parcel));
  if (size <= 0) return -1;
  return client_({order_receive, {address, static_cast<std::uint64_t>(size)}}) == 0 ? size : -1;
}

bool ProgramMemory::transfer(Direction direction, std::uint64_t address, std::byte* bytes,
                             std::size_t size) const {
  const bool reading = direction == Direction::read;
  // The program's view of shared memory may be protected for now; ours never is.
  if (is_device_address(address)) {
    const Allocation* shared = memory_.holding(address, size);
    if (shared == nullptr || !is_host_visible(shared->space)) return false;
    const std::uint64_t offset = address - shared->address;
    memory_.touch(*shared, {offset, offset + size});
    std::byte* data = shared->data + offset;
    std::memmove(reading ? bytes : data, reading ? data : bytes, size);
    return true;
  }
  while (size > 0) {
    const ssize_t moved = !reading && client_ ? write_through_client(address, {bytes, size})
                                              : transfer_directly(direction, address, {bytes, size});
    if (moved <= 0) return false;
    address += moved;
    bytes += moved;
    size -= moved;
  }
  return true;
}

bool ProgramMemory::read(std::uint64_t address, std::span<std::byte> bytes) const {
  return transfer(Direction::read, address, bytes.data(), bytes.size());
}

bool ProgramMemory::write(std::uint64_t address, std::span<const std::byte> bytes) {
  return transfer(Direction::write, address, const_cast<std::byte*>(bytes.data()), bytes.size());
}

std::optional<std::string> ProgramMemory::read_string(std::uint64_t address) const {
  std::string text;
  std::array<char, 256> piece{};
  while (text.size() < most_string_bytes) {
    // No piece crosses a page, since the next page may not be there.
    const std::size_t size = piece.size() - address % piece.size();
    if (!read(address, std::as_writable_bytes(std::span(piece.data(), size)))) break;
    const std::size_t length = ::strnlen(piece.data(), size);
    text.append(piece.data(), length);
    if (length < size) return text;
    address += size;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> ProgramMemory::heap_block_size(std::uint64_t address) const {
  const auto slot =
      read<HeapSlot>(heap_table_ + offsetof(HeapTable, live) + heap_slot_of(address) * sizeof(HeapSlot));
  if (address == 0 || !slot || slot->address != address) return std::nullopt;
  return slot->size;
}

std::optional<ByteRange> ProgramMemory::freed_block_at(std::uint64_t address) const {
  using FreedSlots = std::array<HeapSlot, client_freed_slots>;
  for (const HeapSlot& slot :
       read<FreedSlots>(heap_table_ + offsetof(HeapTable, freed)).value_or(FreedSlots{})) {
    if (address - slot.address < slot.size) return ByteRange{slot.address, slot.address + slot.size};
  }
  return std::nullopt;
}

}  // namespace stridelab::runtime
