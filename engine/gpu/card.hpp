#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>

#include "isa/sampling.hpp"
#include "isa/texture.hpp"
#include "recording/geometry.hpp"
#include "recording/hardware.hpp"
#include "support/error.hpp"

namespace stridelab::gpu {

struct CardFacts {
  std::array<char, 256> name{};
  int major = 0;
  int minor = 0;
  std::uint64_t memory_bytes = 0;
  std::uint32_t multiprocessors = 0;
  MultiprocessorLimits limits;
  std::uint32_t shared_bytes_per_block_opt_in = 0;
  double peak_gb_per_s = 0;
  bool has_watchdog = false;  ///< It drives a display, so the system resets it if a kernel takes two seconds.
};

/// The requests that a card answers. Each comment says what the lab puts in the shared window and, after
/// `->`, what comes back.
namespace request {

/// -> the number of cards, and the CardFacts of each in the window.
struct List {};
/// -> CardFacts in the window. Whatever an earlier run left on the card is dropped.
struct Open {
  std::uint32_t card = 0;
};
/// -> the number of free bytes on the card
struct FreeMemory {};
/// -> the address of that much memory, wherever the driver puts it. It is a multiple of `alignment`.
struct Allocate {
  static constexpr std::uint64_t alignment = 256;
  std::uint64_t bytes = 0;
};
struct Free {
  std::uint64_t address = 0;
};
/// The bytes to write.
struct Write {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
};
/// -> the bytes in the window.
struct Read {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
};
struct Copy {
  std::uint64_t to = 0;
  std::uint64_t from = 0;
  std::uint64_t bytes = 0;
};
/// PTX -> a module
struct Load {
  bool optimizes = true;
};
/// Its name -> its address, or 0.
struct FindVariable {
  std::uint64_t module = 0;
};
/// Its name -> a function
struct FindFunction {
  std::uint64_t module = 0;
};
struct Shape {
  std::uint64_t function = 0;
  Dim3 grid;
  Dim3 block;
  std::uint32_t shared_bytes = 0;
};
/// -> how many of its blocks a multiprocessor holds.
struct Occupancy {
  Shape shape;
};
/// -> how many registers each of the function's threads uses
struct Registers {
  std::uint64_t function = 0;
};
/// The kernel's parameters -> the nanoseconds that it took
struct RunKernel {
  Shape shape;
  std::uint32_t parameter_bytes = 0;
  std::uint32_t stack_bytes = 0;  ///< For a kernel that recurses.
};
/// -> a texture object, with a copy of the texels that the card now has.
struct MakeTexture {
  Texture texture;
  isa::Geometry geometry{};
};
struct DropTextures {};
/// -> nanoseconds for a copy between the host and the card, of memory that is kept for the purpose until the
/// next Allocate or FreeMemory.
struct TimeCopy {
  std::uint64_t bytes = 0;
  bool to_device = false;
  bool pinned = false;
};

using Any = std::variant<List, Open, FreeMemory, Allocate, Free, Write, Read, Copy, Load, FindVariable,
                         FindFunction, Occupancy, Registers, RunKernel, MakeTexture, DropTextures, TimeCopy>;

}  // namespace request

/// The card was given up in the middle of a request, and can be asked nothing more.
struct Interrupted : Error {
  using Error::Error;
};

/// A kernel faulted, and the card can be asked nothing more. The text is the driver's name for the fault.
struct KernelFault : Error {
  using Error::Error;
};

/// The system reset the card, because a kernel kept it from its display for too long.
struct WatchdogReset : KernelFault {
  using KernelFault::KernelFault;
};

template <class T>
std::span<const std::byte> bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

/// A GPU, as the lab sees it: something that answers requests. Bulk data passes through the window, which is
/// memory that both sides share.
class Card {
 public:
  static constexpr std::size_t window_bytes = 32 << 20;
  /// How long to wait for an answer. Only compiling a large kernel can rightly take minutes.
  static constexpr std::chrono::minutes usual_limit{1};
  static constexpr std::chrono::minutes limit_for_loading{10};

  virtual ~Card() = default;

  virtual std::span<std::byte> window() = 0;

  /// Makes `stop` interrupt any later request.
  void obey(std::stop_token stop) { stop_ = std::move(stop); }
  /// Throws an Error that names the cause, a KernelFault or Interrupted.
  std::uint64_t ask(const request::Any& request, std::chrono::milliseconds limit = usual_limit) {
    return answer(request, limit, stop_);
  }
  /// Puts `text` in the window first, with a zero after it.
  std::uint64_t ask_about(std::string_view text, const request::Any& request,
                          std::chrono::milliseconds limit = usual_limit);
  /// How much can be allocated once `held` bytes are freed. Some is left for the driver's code and stacks.
  std::uint64_t room(std::uint64_t held = 0) { return (ask(request::FreeMemory{}) + held) / 8 * 7; }
  void write(std::uint64_t address, std::span<const std::byte> bytes);
  void read(std::uint64_t address, std::span<std::byte> bytes);

 private:
  virtual std::uint64_t answer(const request::Any& request, std::chrono::milliseconds limit,
                               const std::stop_token& stop) = 0;

  std::stop_token stop_;
};

}  // namespace stridelab::gpu
