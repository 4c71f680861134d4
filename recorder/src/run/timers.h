/* One timer for each thread, on that thread's own CPU clock. */
#ifndef RECORDER_TIMERS_H
#define RECORDER_TIMERS_H

#include "recorder/src/run/roster.h"

/* Called in the signal handler, with the weight of a sample. It returns false to be given that time
 * again, with more, at the next call. */
typedef bool timer_listener(struct member *member, void *interrupted, uint64_t nanoseconds);

/* Returns 0 or an errno value. */
int timers_start(timer_listener *listener, uint32_t period_ns);

/* A handler may still be running when the first returns. The second, which is called without the
 * lock, waits for those. */
void timers_stop(void);
void timers_await_handlers(void);

bool timers_are_running(void);

/* Gives a timer to the calling thread, or to every new thread. */
void timers_add_self(void);
void timers_find_threads(void);

/* When a thread was last found, on clock_age. */
uint64_t timers_last_new_thread(void);

/* The calling thread is the recorder's, or is exiting, so is not to be sampled. */
void timers_excuse_self(void);

/* Says what it cost to collect the latest samples, which counts towards their rate. */
void timers_note_collection(uint64_t nanoseconds);

/* The CPU time, since the last call, that neither a listener nor own work will account for: that of
 * threads that were not found in time, and what each used after its last sample. With `is_last`,
 * live threads count as ended. It is 0 until there is more than a few samples' worth. It does not
 * allocate. */
uint64_t timers_take_missed(bool is_last);

/* In a forked child, which inherits no timer. */
void timers_forget(void);

#endif
