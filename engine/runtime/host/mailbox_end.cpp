#include "runtime/host/mailbox_end.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "support/error.hpp"

namespace stridelab::runtime {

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
  if (!watch_slot(&mailbox_->message_slot, &watcher_, yields)) return std::nullopt;
  Message message;
  std::memcpy(&message, &mailbox_->message, offsetof(Message, frames));
  std::copy_n(mailbox_->message.frames, std::min<std::uint64_t>(message.frame_count, client_most_frames),
              message.frames);
  return message;
}

}  // namespace stridelab::runtime
