/* A short cut past the socket. Waking a process costs more than a small launch does, so each side watches
 * shared memory for a moment before it sleeps. A packet that comes later goes by the socket. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <time.h>

#include "client/clock.h"
#include "client/protocol.h"

enum { slot_closed, slot_open, slot_full };
enum { watch_nanoseconds = 80000, most_waits_unwatched = 256 };

/* At the start of the shared memory file, where no allocation lies. */
struct Mailbox {
  __attribute__((aligned(64))) uint32_t message_slot;
  int32_t program_core; /* Where each side last waited. */
  struct Message message;
  __attribute__((aligned(64))) uint32_t order_slot;
  int32_t lab_core;
  struct Order order;
  char parcel[1 << 18]; /* What order_receive copies into the program's memory. */
};

/* One side's private state. Watching wastes time while the other side is slow or has no core, so each miss
 * doubles the number of waits for which this side goes straight to sleep. */
struct Watcher {
  bool watching;
  uint32_t waits_to_skip;
  uint32_t skip_after_miss;
};

/* The receiver calls this before it sends the packet that will be answered. */
static inline void open_slot(uint32_t* slot, struct Watcher* watcher) {
  watcher->watching = watcher->waits_to_skip == 0;
  if (watcher->watching) {
    __atomic_store_n(slot, slot_open, __ATOMIC_SEQ_CST);
  } else {
    --watcher->waits_to_skip;
  }
}

static inline bool change_open_slot(uint32_t* slot, uint32_t state) {
  return __sync_bool_compare_and_swap(slot, slot_open, state);
}

/* The sender calls this once it has written the packet. If false, it must use the socket. */
static inline bool fill_slot(uint32_t* slot) { return change_open_slot(slot, slot_full); }

/* In the client, the linker sends clock_gettime to the program's own clock, which stands still here. */
static inline int64_t nanoseconds_now(void) {
  struct timespec now;
#ifdef __cplusplus
  clock_gettime(CLOCK_MONOTONIC, &now);
#else
  __real_clock_gettime(CLOCK_MONOTONIC, &now);
#endif
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Notes this side's core, and returns whether the other side was last seen on it too. */
static inline bool shares_core(int32_t* own, const int32_t* other) {
  const int32_t core = sched_getcpu();
  __atomic_store_n(own, core, __ATOMIC_RELAXED);
  return core == __atomic_load_n(other, __ATOMIC_RELAXED);
}

/* Whether the packet is in the mailbox. If false, it will come by the socket. Where both sides share a core,
 * the other can answer only if this one yields. */
static inline bool watch_slot(uint32_t* slot, struct Watcher* watcher, bool yields) {
  if (!watcher->watching) return false;
  watcher->watching = false;
  const int64_t deadline = nanoseconds_now() + watch_nanoseconds;
  bool is_late = false;
  while (__atomic_load_n(slot, __ATOMIC_ACQUIRE) == slot_open && !is_late) {
    if (yields) sched_yield();
    __builtin_ia32_pause();
    is_late = nanoseconds_now() >= deadline;
  }
  const bool has_come = !change_open_slot(slot, slot_closed);
  if (!is_late) {
    watcher->skip_after_miss = 0;
    return has_come;
  }
  watcher->waits_to_skip = watcher->skip_after_miss;
  if (watcher->skip_after_miss < most_waits_unwatched)
    watcher->skip_after_miss = 2 * watcher->skip_after_miss + 1;
  return has_come;
}
