#ifndef ADAPTER_CLOCK_H
#define ADAPTER_CLOCK_H

#include <stdint.h>
#include <time.h>

enum { MS = 1000 * 1000 }; /* in nanoseconds */

/* In nanoseconds, or 0 if there is no such clock. Safe in a signal handler. */
static inline uint64_t read_clock(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000 * MS + (uint64_t)time.tv_nsec;
}

#endif
