#include "gpu/worker_card.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <csignal>

#include "gpu/worker/protocol.hpp"
#include "support/installation.hpp"

namespace stridelab::gpu {

WorkerCard::WorkerCard() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_system_error("Cannot reach the GPU's worker");
  }
  socket_ = UniqueFd(ends[0]);
  const UniqueFd theirs(ends[1]);
  const UniqueFd file(::memfd_create("stridelab-gpu", MFD_CLOEXEC));
  if (!file || ::ftruncate(file.get(), window_bytes) != 0)
    throw_system_error("Cannot share memory with the GPU's worker");
  const UniqueFd nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
  process_.emplace(Command{{installation::library_folder() / "gpu-worker"}},
                   std::vector<PassedFd>{{nothing.get(), STDIN_FILENO},
                                         {nothing.get(), STDOUT_FILENO},
                                         {theirs.get(), worker_socket},
                                         {file.get(), worker_window}});
  void* mapped = ::mmap(nullptr, window_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (mapped == MAP_FAILED) throw_system_error("Cannot share memory with the GPU's worker");
  window_ = static_cast<std::byte*>(mapped);
}

WorkerCard::~WorkerCard() { ::munmap(window_, window_bytes); }

void WorkerCard::await_reply(std::chrono::milliseconds limit, const std::stop_token& stop) {
  constexpr int milliseconds_between_looks = 50;
  const auto deadline = std::chrono::steady_clock::now() + limit;
  for (pollfd waiting{socket_.get(), POLLIN, 0}; ::poll(&waiting, 1, milliseconds_between_looks) <= 0;) {
    if (!stop.stop_requested() && std::chrono::steady_clock::now() < deadline) continue;
    process_->send(SIGKILL);
    throw Interrupted(
        "The GPU did not answer. If another program is keeping it busy, try again when that has ended.");
  }
}

std::uint64_t WorkerCard::answer(const request::Any& request, std::chrono::milliseconds limit,
                                 const std::stop_token& stop) {
  const bool had_failed = std::exchange(has_failed_, true);
  Reply reply;
  const bool sent = ::send(socket_.get(), &request, sizeof request, MSG_NOSIGNAL) == sizeof request;
  if (sent) await_reply(limit, stop);
  if (!sent || ::recv(socket_.get(), &reply, sizeof reply, 0) != sizeof reply) {
    throw Error("The process that drives the GPU ended unexpectedly: try again, or run on the simulator.");
  }
  const auto* const text = reinterpret_cast<const char*>(window_);
  if (reply.kind == Reply::Kind::kernel_fault) throw KernelFault(text);
  if (reply.kind == Reply::Kind::watchdog_reset) throw WatchdogReset(text);
  if (reply.kind == Reply::Kind::error) throw Error(text);
  has_failed_ = had_failed;
  return reply.value;
}

}  // namespace stridelab::gpu
