/* One timer for each thread, on that thread's own CPU clock. */
#ifndef RECORDER_TIMERS_H
#define RECORDER_TIMERS_H

#include <stdbool.h>
#include <stdint.h>

/* Called in the signal handler, with the CPU time that the thread has not yet accounted for. It
 * returns false to be given that time again, with more, at the next call. */
typedef bool timer_listener(void *interrupted, uint64_t nanoseconds);

/* Starts with the calling thread. Returns 0 or an errno value. */
int timers_start(timer_listener *listener, uint32_t period_ns);

/* A handler may still be running when the first returns. The second, which is called without the
 * lock, waits for those. */
void timers_stop(void);
void timers_await_handlers(void);

bool timers_are_running(void);

/* Gives a timer to the calling thread, or to every thread that is new and using CPU time. */
void timers_add_self(void);
void timers_find_threads(void);

/* When a thread was last found, on clock_age. */
uint64_t timers_last_new_thread(void);

/* The calling thread is the recorder's, so is neither sampled nor missed. */
void timers_exempt_self(void);

/* The CPU time, since the last call, that no listener will be given: that of threads that were not
 * found in time or block the signal, and what each used after its last signal. With `is_last`, live
 * threads count as ended. It is 0 until there is more than a few samples' worth. It does not
 * allocate. */
uint64_t timers_take_missed(bool is_last);

/* In a forked child, which inherits no timer. */
void timers_forget(void);

#endif
