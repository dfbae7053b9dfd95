#include "runtime/host/mailbox_end.hpp"

#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "support/error.hpp"

namespace stridelab::runtime {
namespace {

/// Moves this thread to another of its cores, if it has one, and leaves the system free to move it back.
void leave_core() {
  cpu_set_t allowed;
  const int core = ::sched_getcpu();
  if (core < 0 || ::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  if (::sched_setaffinity(0, sizeof others, &others) == 0) ::sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace

MailboxEnd::MailboxEnd(int shared_memory)
    : mailbox_(static_cast<Mailbox*>(
          ::mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, shared_memory, 0))) {
  if (mailbox_ == MAP_FAILED) throw_system_error("Cannot share memory with the program");
}

MailboxEnd::~MailboxEnd() { ::munmap(mailbox_, sizeof(Mailbox)); }

bool MailboxEnd::post(const Order& order) {
  open_slot(&mailbox_->message_slot, &watcher_);
  mailbox_->order = order;
  return fill_slot(&mailbox_->order_slot);
}

std::optional<Message> MailboxEnd::collect() {
  const bool yields = shares_core(&mailbox_->lab_core, &mailbox_->program_core);
  // Linux wakes a process on the core of the one that woke it, and then leaves the two to take turns there,
  // even if another core is idle. Each call then costs two switches between them.
  constexpr std::uint64_t shared_waits_for_a_move = 64;
  if (yields && ++shared_waits_ % shared_waits_for_a_move == 0) leave_core();
  if (!watch_slot(&mailbox_->message_slot, &watcher_, yields)) return std::nullopt;
  Message message;
  std::memcpy(&message, &mailbox_->message, offsetof(Message, frames));
  std::copy_n(mailbox_->message.frames, std::min<std::uint64_t>(message.frame_count, client_most_frames),
              message.frames);
  return message;
}

}  // namespace stridelab::runtime
