#include "runtime/host/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <cstring>
#include <ctime>
#include <utility>

#include "support/error.hpp"

namespace stridelab::runtime {
namespace {

using namespace std::chrono_literals;
using Cause = RunEnded::Cause;

constexpr auto check_interval = 20ms;
constexpr auto time_to_answer = 1s;

std::chrono::nanoseconds processor_time(pid_t pid) {
  clockid_t clock = 0;
  timespec time{};
  if (::clock_getcpuclockid(pid, &clock) != 0 || ::clock_gettime(clock, &time) != 0) return {};
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

bool is_well_formed(const Message& message) {
  return message.frame_count <= client_most_frames && message.kind >= message_hello &&
         message.kind <= message_clock && message.name[client_name_bytes - 1] == '\0';
}

bool is_whole(const Message& message, std::size_t size) {
  return size >= offsetof(Message, frames) &&
         size == offsetof(Message, frames) + message.frame_count * sizeof(Frame);
}

/// Returns a file in memory, which unlike a pipe takes input of any length without waiting for its reader.
UniqueFd file_holding(std::string_view text) {
  UniqueFd file(::memfd_create("input", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  for (std::size_t done = 0; file && done < text.size();) {
    const ssize_t written = ::pwrite(file.get(), text.data() + done, text.size() - done, done);
    if (written < 0) throw_system_error("Cannot store the program's input");
    done += written;
  }
  if (!file || ::fcntl(file.get(), F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) != 0)
    throw_system_error("Cannot store the program's input");
  return file;
}

}  // namespace

ProgramProcess::ProgramProcess(const Program& program, const RunOptions& options, int shared_memory,
                               std::stop_token stop)
    : options_(options), stop_(std::move(stop)), mailbox_(shared_memory) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_system_error("Cannot make a channel to the program");
  }
  channel_ = UniqueFd(ends[0]);
  const UniqueFd theirs(ends[1]);
  const int yes = 1;
  ::setsockopt(channel_.get(), SOL_SOCKET, SO_PASSCRED, &yes, sizeof yes);

  Command command{.arguments = options.wrapper, .folder = options.folder};
  command.arguments.push_back(program.executable);
  if (options.wrapper.empty()) command.name = program.name;
  command.arguments.insert(command.arguments.end(), options.arguments.begin(), options.arguments.end());
  std::vector<PassedFd> passed = {{theirs.get(), client_channel_fd}, {shared_memory, client_memory_fd}};
  if (!options.capture_output) {
    child_.emplace(command, passed, Subprocess::Group::shared);
    return;
  }
  Pipe output = make_pipe();
  Pipe errors = options.standard_output != nullptr ? make_pipe() : Pipe();
  const UniqueFd input = file_holding(options.input_text);
  passed.insert(passed.end(), {{input.get(), STDIN_FILENO},
                               {output.writer.get(), STDOUT_FILENO},
                               {(errors.writer ? errors : output).writer.get(), STDERR_FILENO}});
  child_.emplace(command, passed);
  output_pipe_ = std::move(output.reader);
  ::fcntl(output_pipe_.get(), F_SETFL, O_NONBLOCK);
  error_pipe_ = std::move(errors.reader);
  if (error_pipe_) ::fcntl(error_pipe_.get(), F_SETFL, O_NONBLOCK);
}

Message ProgramProcess::receive() {
  const SteadyClock::time_point idle_since = SteadyClock::now();
  while (true) {
    // The limits are checked here too, since the lab never has to wait for a program that makes calls without
    // pause.
    if (SteadyClock::now() >= last_check_ + check_interval) check_limits(idle_since);
    if (const std::optional<Message> message = mailbox_.collect()) {
      if (!is_well_formed(*message)) throw RunEnded{Cause::nonsense};
      return *message;
    }
    wait_for_activity();
    if (const std::optional<Message> message = read_message()) return *message;
  }
}

void ProgramProcess::wait_for_activity() {
  std::array<pollfd, 3> watched = {
      {{channel_.get(), POLLIN, 0}, {output_pipe_.get(), POLLIN, 0}, {error_pipe_.get(), POLLIN, 0}}};
  // With the channel closed the program is nearly always about to be gone, so look again soon.
  const int ready = ::poll(watched.data(), watched.size(), channel_ ? check_interval.count() : 1);
  if (watched[1].revents != 0) read_output(output_pipe_);
  if (watched[2].revents != 0) read_output(error_pipe_);
  if (output_.size() > options_.limits.output_bytes) throw RunEnded{Cause::too_much_output};
  if ((ready == 0 || !channel_) && child_->has_ended()) throw RunEnded{Cause::process_ended};
}

std::optional<Message> ProgramProcess::read_message() {
  if (!channel_) return std::nullopt;
  Message message;
  iovec payload{&message, sizeof message};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
  msghdr header{
      .msg_iov = &payload, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
  const ssize_t size = ::recvmsg(channel_.get(), &header, MSG_DONTWAIT | MSG_TRUNC);
  if (size < 0 && (errno == EAGAIN || errno == EINTR)) return std::nullopt;
  if (size <= 0) {
    channel_.reset();
    return std::nullopt;
  }
  if (!is_whole(message, size) || !is_well_formed(message)) throw RunEnded{Cause::nonsense};
  if (program_pid_ == 0) {
    const cmsghdr* credentials = CMSG_FIRSTHDR(&header);
    ucred sender{};
    if (credentials != nullptr && credentials->cmsg_type == SCM_CREDENTIALS) {
      std::memcpy(&sender, CMSG_DATA(credentials), sizeof sender);
    }
    program_pid_ = options_.wrapper.empty() || sender.pid <= 0 ? child_->pid() : sender.pid;
  }
  return message;
}

bool ProgramProcess::read_output(UniqueFd& pipe) {
  if (!pipe) return false;
  std::array<char, 1 << 16> chunk;
  const ssize_t size = ::read(pipe.get(), chunk.data(), chunk.size());
  if (size == 0) pipe.reset();
  if (size <= 0) return false;
  output_.append(chunk.data(), size);
  if (options_.standard_output != nullptr && &pipe == &output_pipe_)
    options_.standard_output->append(chunk.data(), size);
  return true;
}

void ProgramProcess::check_limits(SteadyClock::time_point idle_since) {
  const SteadyClock::time_point this_check = SteadyClock::now();
  const SteadyClock::time_point last_check = std::exchange(last_check_, this_check);
  if (stop_.stop_requested()) throw RunEnded{Cause::cancelled};
  const auto used = processor_time(program_pid_ != 0 ? program_pid_ : child_->pid());
  if (used > options_.limits.host_time) throw RunEnded{Cause::host_time};
  // The program is idle only while it uses no processor time at all, so a loaded machine cannot make it look
  // idle.
  if (used != used_at_last_check_) last_busy_ = this_check;
  // A program that naps in a loop uses a little time too.
  constexpr int least_busy_share = 50;
  const bool computes =
      (used - std::exchange(used_at_last_check_, used)) * least_busy_share > this_check - last_check;
  if (on_check && idle_since > last_check) on_check(HostActivity::calling);
  if (on_check && idle_since <= last_check)
    on_check(computes ? HostActivity::computing : HostActivity::waiting);
  // A program on the lab's own streams may be waiting for a person.
  if (options_.capture_output &&
      this_check - std::max(idle_since, last_busy_) > options_.limits.host_idle_time) {
    throw RunEnded{Cause::host_idle};
  }
}

// A program that does not read its orders must not be able to block the lab.
void ProgramProcess::send(const Order& order) {
  if (mailbox_.post(order)) return;
  if (::send(channel_.get(), &order, sizeof order, MSG_NOSIGNAL | MSG_DONTWAIT) < 0 && errno == EAGAIN) {
    throw RunEnded{Cause::nonsense};
  }
}

std::optional<Message> ProgramProcess::interrupt() {
  if (program_pid_ == 0 || child_->has_ended()) return std::nullopt;
  ::kill(program_pid_, SIGXCPU);
  try {
    for (const auto deadline = SteadyClock::now() + time_to_answer;
         channel_ && SteadyClock::now() < deadline;) {
      pollfd watched{channel_.get(), POLLIN, 0};
      ::poll(&watched, 1, check_interval.count());
      const std::optional<Message> message = read_message();
      if (message && message->kind == message_signal) return message;
    }
  } catch (const RunEnded&) {
    return std::nullopt;
  }
  return std::nullopt;
}

void ProgramProcess::finish(Cause cause, Recording& recording) {
  if (cause != Cause::process_ended) child_->send(SIGKILL);
  recording.exit_code = child_->wait();
  if (cause == Cause::process_ended) {
    recording.ending = child_->fatal_signal() != 0 ? Ending::crashed : Ending::exited;
  } else {
    recording.ending = cause == Cause::cancelled ? Ending::cancelled : Ending::stopped;
  }
  while (output_.size() <= options_.limits.output_bytes &&
         (read_output(output_pipe_) || read_output(error_pipe_)))
    continue;
  recording.has_all_output = output_.size() <= options_.limits.output_bytes;
  output_.resize(std::min<std::uint64_t>(output_.size(), options_.limits.output_bytes));
  recording.output = std::move(output_);
}

}  // namespace stridelab::runtime
