/* The link to the lab. */

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/client.h"
#include "client/clock.h"
#include "client/mailbox.h"
#include "client/marks.h"
#include "device/address_space.h"

enum { initialization_error = 3, lost_lab_status = 125 };

/* Recursive, since a callback or a fault can start an exchange within another. */
static pthread_mutex_t channel = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static char text_area[2 * client_text_bytes];
static uint32_t threads_seen;
static _Thread_local uint32_t thread_number; /* Plus one. */
static int forked;
static struct Mailbox* mailbox;
static struct Watcher watcher;
_Thread_local int stridelab_is_talking;

static void give_up(const char* reason) {
  fprintf(stderr, "stridelab: %s: %s\n", reason, strerror(errno));
  _exit(lost_lab_status);
}

static size_t size_of(const struct Message* message) {
  return offsetof(struct Message, frames) + message->frame_count * sizeof(struct Frame);
}

void stridelab_send(struct Message* message) {
  while (send(client_channel_fd, message, size_of(message), MSG_NOSIGNAL) < 0) {
    if (errno != EINTR) give_up("the lab has gone");
  }
}

static struct Order send_and_receive(struct Message* message) {
  open_slot(&mailbox->order_slot, &watcher);
  ++stridelab_is_talking;
  memcpy(&mailbox->message, message, size_of(message));
  --stridelab_is_talking;
  if (!fill_slot(&mailbox->message_slot)) stridelab_send(message);
  const bool yields = shares_core(&mailbox->program_core, &mailbox->lab_core);
  if (watch_slot(&mailbox->order_slot, &watcher, yields)) return mailbox->order;
  stridelab_note_sleep();
  struct Order order;
  ssize_t size = 0;
  do {
    size = recv(client_channel_fd, &order, sizeof order, 0);
  } while (size < 0 && errno == EINTR);
  if (size != sizeof order) _exit(lost_lab_status);
  return order;
}

static struct Order ask(struct Message* message) {
  const struct Order order = send_and_receive(message);
  stridelab_advance_clock(order.waited_nanoseconds);
  return order;
}

/* A callback is host code, so the clock runs meanwhile. Returns how long it took. */
static uint64_t call_back(const uint64_t* words) {
  stridelab_resume_clock(1);
  ((void (*)(uint64_t, uint64_t, uint64_t))words[0])(words[1], words[2], words[3]);
  return stridelab_stop_clock(1);
}

static int carry_out(const struct Order* order, struct Message* done) {
  const uint64_t* words = order->words;
  switch (order->kind) {
    case order_map:
      return mmap((void*)words[0], words[1], PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, client_memory_fd,
                  (off_t)(words[0] - STRIDELAB_DEVICE_BEGIN)) != MAP_FAILED;
    case order_protect: return mprotect((void*)words[0], words[1], (int)words[2]) == 0;
    case order_mark: stridelab_mark(words[0], words[1], words[2], words[3]); return 1;
    case order_mark_lazy: stridelab_mark_untouched(words[0], words[1]); return 1;
    case order_mark_end: stridelab_mark_end(words[0], words[1]); return 1;
    case order_receive:
      /* The kernel makes the copy, so a bad address is an error and not a fault. */
      errno = EFAULT;
      return pread(client_memory_fd, (void*)words[0], words[1], offsetof(struct Mailbox, parcel)) ==
             (ssize_t)words[1];
    case order_print:
      return fwrite(text_area + client_text_bytes, 1, words[0], words[1] == 1 ? stdout : stderr) == words[0];
    default: done->host_nanoseconds = call_back(words); return 1;
  }
}

struct Order stridelab_exchange(struct Message* message) {
  if (forked)
    return (struct Order){message->kind == message_call ? order_return : order_die, {initialization_error}};
  const int programs_errno = errno;
  pthread_mutex_lock(&channel);
  if (thread_number == 0) thread_number = ++threads_seen;
  message->thread = thread_number - 1;
  struct Order order = ask(message);
  while (order.kind >= order_map) {
    struct Message done = {.kind = message_done};
    done.words[0] = carry_out(&order, &done) ? 0 : errno;
    order = ask(&done);
  }
  pthread_mutex_unlock(&channel);
  errno = programs_errno;
  return order;
}

/* As with CUDA itself, a forked process cannot use its parent's device. */
static void leave_channel(void) {
  forked = 1;
  close(client_channel_fd);
  stridelab_clock_after_fork();
}

static int has_channel(void) {
  struct stat channel_file;
  return fstat(client_channel_fd, &channel_file) == 0 && S_ISSOCK(channel_file.st_mode) &&
         fcntl(client_memory_fd, F_GETFD) >= 0;
}

/* The priority puts this before the program's own static constructors, which may call CUDA. The C library
 * gives a constructor the arguments of main. */
__attribute__((constructor(101))) static void connect_to_lab(int count, char** arguments) {
  if (!has_channel()) stridelab_start_lab(count, arguments);
  /* The device's addresses are far from all that the system maps, and are deliberately not reserved. QEMU
   * would make a record of each of their eight billion pages. */
  mailbox = mmap(NULL, sizeof *mailbox, PROT_READ | PROT_WRITE, MAP_SHARED, client_memory_fd, 0);
  if (mailbox == MAP_FAILED) give_up("cannot share memory with the lab");
  fcntl(client_channel_fd, F_SETFD, FD_CLOEXEC);
  fcntl(client_memory_fd, F_SETFD, FD_CLOEXEC);
  pthread_atfork(NULL, NULL, leave_channel);
  /* What was printed before a crash must not be lost in a buffer. */
  setvbuf(stdout, NULL, _IOLBF, 0);
  stridelab_catch_signals();
  struct Message hello = {
      .kind = message_hello,
      .words = {(uint64_t)text_area, (uint64_t)stridelab_heap_table(), stridelab_load_address()}};
  if (stridelab_exchange(&hello).words[0] != 0) stridelab_start_clock();
}

uint64_t stridelab_call(const char* name, const uint64_t* registers, const struct StackWords* stack) {
  struct Message message = {.kind = message_call, .host_nanoseconds = stridelab_stop_clock(1)};
  ++stridelab_is_talking;
  memcpy(message.words, registers, client_register_words * sizeof(uint64_t));
  memcpy(message.words + client_register_words, stack, sizeof *stack);
  strncpy(message.name, name, sizeof message.name - 1);
  stridelab_trace_call(&message);
  --stridelab_is_talking;
  const uint64_t result = stridelab_exchange(&message).words[0];
  stridelab_resume_clock(1);
  return result;
}
