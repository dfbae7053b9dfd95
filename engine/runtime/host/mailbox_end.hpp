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

  /// False if the order must go by the socket.
  bool post(const Order& order);
  /// A copy of the answer to the last order, not yet checked. Nothing if it will come by the socket.
  std::optional<Message> collect();

 private:
  Mailbox* mailbox_;
  Watcher watcher_{};
};

}  // namespace stridelab::runtime
