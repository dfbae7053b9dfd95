#include "gpu/card.hpp"

#include <algorithm>
#include <cstring>

namespace stridelab::gpu {

std::uint64_t Card::ask_about(std::string_view text, const request::Any& request,
                              std::chrono::milliseconds limit) {
  if (text.size() >= window_bytes)
    throw Error("The kernel is too large for the GPU device: run it on the simulator.");
  std::memcpy(window().data(), text.data(), text.size());
  window()[text.size()] = {};
  return ask(request, limit);
}

void Card::write(std::uint64_t address, std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size(); done += window_bytes) {
    const std::size_t count = std::min(window_bytes, bytes.size() - done);
    std::memcpy(window().data(), &bytes[done], count);
    ask(request::Write{address + done, count});
  }
}

void Card::read(std::uint64_t address, std::span<std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size(); done += window_bytes) {
    const std::size_t count = std::min(window_bytes, bytes.size() - done);
    ask(request::Read{address + done, count});
    std::memcpy(&bytes[done], window().data(), count);
  }
}

}  // namespace stridelab::gpu
