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

/* Two clocks of the CPU time of any thread of this process. The first is exact. The second moves by
 * a whole tick of the kernel's whenever one finds the thread running. */
clockid_t process_thread_clock(pid_t thread);
clockid_t process_tick_clock(pid_t thread);

#endif
