#include "client/clock.h"

#include <sched.h>
#include <sys/resource.h>

#include "client/client.h"

enum {
  /* The few statements next to a CUDA call take microseconds that vary from run to run, and most of those are
   * the lab's doing. A stretch that is shorter than this counts for nothing, so a kernel's time is
   * repeatable. */
  negligible_nanoseconds = 200000,
  /* A system call after each of a loop's small CUDA calls would take a tenth of its time, so a sample of the
   * processor's time serves for this long. */
  sample_lifetime_nanoseconds = 30000,
  clock_count = CLOCK_TAI + 1,
};

/* What the real clocks said at some moment. */
struct Sample {
  int64_t wall;
  int64_t processor;
  int64_t waits; /* How often the program has given up the processor of its own accord. */
};

static struct {
  int is_started;
  char lock;
  int has_origin[clock_count];
  int64_t origins[clock_count]; /* How far each wall clock is ahead of the monotonic one. */

  int64_t wall; /* The program's monotonic clock, as of `mark`. */
  int64_t processor;
  struct Sample mark;
  int mark_is_reading; /* Otherwise it is the end of a CUDA call. */
  int64_t unreported;  /* Host code's time since the last CUDA call. */
  int owes_report;     /* No clock has been read since the last CUDA call. */

  int stops; /* Exchanges that are under way. They can nest. */
  struct Sample stopped_at;
  int64_t sample_expiry; /* By the real clock. */
} state;

/* Set while a thread holds the lock. A signal handler that then reads a clock must not wait for it. */
static _Thread_local int is_inside;

static int enter(void) {
  if (!state.is_started || is_inside) return 0;
  is_inside = 1;
  while (__atomic_test_and_set(&state.lock, __ATOMIC_ACQUIRE)) sched_yield();
  return 1;
}

static void leave(void) {
  __atomic_clear(&state.lock, __ATOMIC_RELEASE);
  is_inside = 0;
}

static int64_t real_time(clockid_t clock) {
  struct timespec time = {0};
  __real_clock_gettime(clock, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static struct Sample take_sample(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  const int64_t microseconds = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000LL +
                               usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
  return (struct Sample){real_time(CLOCK_MONOTONIC), 1000 * microseconds, usage.ru_nvcsw};
}

static void add_host_time(int64_t wall, int64_t processor) {
  state.wall += wall;
  state.unreported += wall;
  if (processor > 0) state.processor += processor;
}

/* Accounts for the host code that has run since the mark, and moves the mark. */
static void settle(int is_reading) {
  if (state.stops > 0) return;
  /* Nothing is added for a short stretch before a call, so the system call for its processor time is saved.
   */
  if (!is_reading && real_time(CLOCK_MONOTONIC) - state.mark.wall < negligible_nanoseconds) {
    state.mark_is_reading = 0;
    return;
  }
  const struct Sample now = take_sample();
  const int64_t wall = now.wall - state.mark.wall;
  const int64_t processor = now.processor - state.mark.processor;
  /* A busy machine can keep a short stretch waiting, which does not make it a long one. */
  const int is_short =
      wall < negligible_nanoseconds || (processor < negligible_nanoseconds && now.waits == state.mark.waits);
  if (!is_short || (is_reading && state.mark_is_reading)) add_host_time(wall, processor);
  state.mark = now;
  state.mark_is_reading = is_reading;
}

void stridelab_start_clock(void) {
  const clockid_t wall_clocks[] = {CLOCK_REALTIME,         CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW,  CLOCK_TAI,
                                   CLOCK_MONOTONIC_COARSE, CLOCK_BOOTTIME,  CLOCK_REALTIME_COARSE};
  for (unsigned i = 0; i < sizeof wall_clocks / sizeof *wall_clocks; ++i) {
    const clockid_t clock = wall_clocks[i];
    state.has_origin[clock] = 1;
    if (clock != CLOCK_MONOTONIC) state.origins[clock] = real_time(clock) - real_time(CLOCK_MONOTONIC);
  }
  state.mark = take_sample();
  state.wall = state.mark.wall;
  state.processor = state.mark.processor;
  state.owes_report = state.is_started = 1;
}

/* The threads that held the lock or were talking to the lab do not exist in the child. */
void stridelab_clock_after_fork(void) {
  state.lock = 0;
  state.stops = state.owes_report = 0;
  const struct Sample now = take_sample();
  state.mark.processor = now.processor;
  state.mark.waits = now.waits;
}

uint64_t stridelab_stop_clock(int is_call) {
  if (!enter()) return 0;
  uint64_t report = 0;
  if (is_call) {
    settle(0);
    if (state.unreported >= negligible_nanoseconds) report = state.unreported;
    state.unreported = 0;
  }
  if (state.stops++ == 0) state.stopped_at = is_call ? state.mark : take_sample();
  leave();
  return report;
}

void stridelab_resume_clock(int is_call) {
  if (!enter()) return;
  const int is_last_stop = state.stops == 1;
  if (state.stops > 0) --state.stops;
  if (is_last_stop) {
    struct Sample now = state.stopped_at;
    now.wall = real_time(CLOCK_MONOTONIC);
    if (!is_call || now.wall >= __atomic_load_n(&state.sample_expiry, __ATOMIC_RELAXED)) {
      now = take_sample();
      __atomic_store_n(&state.sample_expiry, now.wall + sample_lifetime_nanoseconds, __ATOMIC_RELAXED);
    }
    state.mark.wall += now.wall - state.stopped_at.wall;
    state.mark.processor += now.processor - state.stopped_at.processor;
    state.mark.waits += now.waits - state.stopped_at.waits;
  }
  state.owes_report |= is_call;
  leave();
}

void stridelab_note_sleep(void) { __atomic_store_n(&state.sample_expiry, 0, __ATOMIC_RELAXED); }

/* CUDA spins while it waits, so a wait uses processor time too. */
void stridelab_advance_clock(uint64_t nanoseconds) {
  if (nanoseconds == 0 || !enter()) return;
  state.wall += (int64_t)nanoseconds;
  state.processor += (int64_t)nanoseconds;
  leave();
}

/* A thread that reads a clock must not have to wait for another thread's launch to be simulated. */
static void report_reading(void) {
  if (!enter()) return;
  const int reports = state.owes_report && state.stops == 0 && !stridelab_is_talking;
  if (reports) state.owes_report = 0;
  leave();
  if (!reports) return;
  struct Message message = {.kind = message_clock};
  ++stridelab_is_talking;
  stridelab_stop_clock(0);
  stridelab_trace_call(&message);
  stridelab_exchange(&message);
  stridelab_resume_clock(0);
  --stridelab_is_talking;
}

int stridelab_read_clock(clockid_t clock, int is_timing, int64_t* nanoseconds) {
  const int is_wall = clock >= 0 && clock < clock_count && state.has_origin[clock];
  if (!state.is_started || (!is_wall && clock != CLOCK_PROCESS_CPUTIME_ID)) return 0;
  if (is_timing) report_reading();
  const int has_lock = enter();
  if (has_lock) settle(1);
  *nanoseconds = is_wall ? state.origins[clock] + state.wall : state.processor;
  if (has_lock) leave();
  return 1;
}

int64_t stridelab_clock_lag(void) {
  if (!enter()) return 0;
  settle(1);
  const int64_t lag = (state.stops > 0 ? real_time(CLOCK_MONOTONIC) : state.mark.wall) - state.wall;
  leave();
  return lag;
}

void stridelab_catch_up(int64_t lag) {
  if (!enter()) return;
  settle(1);
  const int64_t due = (state.stops > 0 ? real_time(CLOCK_MONOTONIC) : state.mark.wall) - lag;
  if (due > state.wall) add_host_time(due - state.wall, 0);
  leave();
}
