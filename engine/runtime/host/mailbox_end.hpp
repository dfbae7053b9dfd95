#pragma once

#include <optional>

#include "client/mailbox.h"

namespace stridelab::runtime {

/// The lab's end of the mailbox. The program can write anything there, at any moment.
class MailboxEnd {
 public:
  explicit MailboxEnd(int shared_memory);
  MailboxEnd(const MailboxEnd&) = delete;
  MailboxEnd& operator=(const MailboxEnd&) = delete;
  ~MailboxEnd();

  /// Leaves an order in the mailbox. Returns false if it must be sent through the socket instead.
  bool post(const Order& order);
  /// Returns a copy of the answer to the last order, not yet validated, or nothing if the answer will come
  /// through the socket.
  std::optional<Message> collect();

 private:
  Mailbox* mailbox_;
  Watcher watcher_{};
  std::uint64_t shared_waits_ = 0;  ///< How often it has waited on the program's own core.
};

}  // namespace stridelab::runtime
