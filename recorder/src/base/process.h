/* What the kernel says of this process and its threads. None of it needs the lock. */
#ifndef RECORDER_PROCESS_H
#define RECORDER_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The kernel keeps a process's start to this many nanoseconds. */
enum { PROCESS_START_GRAIN = 10000000 };

/* As Unix time in nanoseconds, rounded down; 0 if it is not known. An exec does not change it. */
uint64_t process_start_unix(void);

bool process_is_single_threaded(void);

/* For a thread other than the first: whether every other thread has exited. */
bool process_has_only_me(void);

bool process_has_thread(pid_t thread);

/* Whether a thread blocks a signal. Inside sigwait or pselect it shows another mask than its own,
 * and it is still inside from being woken until it gets a processor. */
enum signal_mask {
    MASK_UNKNOWN, /* it is asleep */
    MASK_BLOCKS,
    MASK_SEEMS_OPEN, /* it waits for a processor, and may have just been woken */
    MASK_IS_OPEN
};
enum signal_mask process_thread_mask(pid_t thread, int signal);

/* The clock of the CPU time of any thread of this process. */
clockid_t process_thread_clock(pid_t thread);

#endif
