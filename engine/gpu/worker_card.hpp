#pragma once

#include <optional>

#include "gpu/card.hpp"
#include "support/subprocess.hpp"

namespace stridelab::gpu {

/// A real card, through a worker process that ends with this, or with the thread that made this.
class WorkerCard final : public Card {
 public:
  WorkerCard();
  WorkerCard(const WorkerCard&) = delete;
  WorkerCard& operator=(const WorkerCard&) = delete;
  ~WorkerCard() override;

  std::span<std::byte> window() override { return {window_, window_bytes}; }

  /// Whether another run may use it. After any failure the driver's state cannot be trusted.
  bool is_sound() const { return !has_failed_ && !process_->has_ended(); }

 private:
  std::uint64_t answer(const request::Any& request, std::chrono::milliseconds limit,
                       const std::stop_token& stop) override;
  void await_reply(std::chrono::milliseconds limit, const std::stop_token& stop);

  UniqueFd socket_;
  std::optional<Subprocess> process_;
  std::byte* window_ = nullptr;
  bool has_failed_ = false;
};

}  // namespace stridelab::gpu
