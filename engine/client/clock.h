/* The time that the program's clocks tell. It leaves out what the lab spends on simulating and checking, and
 * adds what the host would have waited for a card. Host code's own time passes as it really does. */
#pragma once

#include <stdint.h>
#include <time.h>

int __real_clock_gettime(clockid_t clock, struct timespec* time);

/* Until this is called, as in a lesson's check, every clock tells the real time. */
void stridelab_start_clock(void);
void stridelab_clock_after_fork(void);

/* The clock stands still between these two. For a CUDA call, the first returns how many nanoseconds of host
 * code the lab has yet to learn of. Any other exchange is only cut out of the host code that it interrupts.
 */
uint64_t stridelab_stop_clock(int is_call);
void stridelab_resume_clock(int is_call);
/* The client is about to sleep until the lab answers, which must not be taken for a wait of host code's. */
void stridelab_note_sleep(void);
void stridelab_advance_clock(uint64_t nanoseconds);

/* Returns 0 for a clock that the lab leaves alone. If `is_timing`, the lab is told of the first reading after
 * each CUDA call, so that it can say what the program has measured. */
int stridelab_read_clock(clockid_t clock, int is_timing, int64_t* nanoseconds);

/* How many nanoseconds real clocks are ahead of the program's. */
int64_t stridelab_clock_lag(void);
/* Call this when a sleep that began with this lag has run its course. The clock then shows that it has, even
 * if another thread's calls held the clock still meanwhile. */
void stridelab_catch_up(int64_t lag);
