/* Ticks, which are cheap to read, and their conversion to the trace's nanoseconds.
 * Only clock_start and clock_restart need the lock. */
#ifndef RECORDER_CLOCK_H
#define RECORDER_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum { NS_PER_MS = 1000000, NS_PER_SECOND = 1000000000 };

void clock_start(void);

/* Makes this moment the trace's time 0, in a forked child or for a later trace. */
void clock_restart(void);

uint64_t clock_start_unix(void);

/* Since the trace began, and since the recorder did, which no fork or later trace turns back. Both
 * stop at 0 if the host's clock steps back that far. */
uint64_t clock_now(void);
uint64_t clock_age(void);

/* 0 for a clock that is gone, as a thread's is once it has exited. */
uint64_t clock_read(clockid_t clock);

/* Subtraction that stops at 0. */
static inline uint64_t less(uint64_t whole, uint64_t part) {
    return whole > part ? whole - part : 0;
}

static inline uint64_t lesser(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

static inline uint64_t greater(uint64_t left, uint64_t right) {
    return left > right ? left : right;
}

static inline struct timespec clock_timespec(uint64_t nanoseconds) {
    return (struct timespec){(time_t)(nanoseconds / NS_PER_SECOND),
                             (long)(nanoseconds % NS_PER_SECOND)};
}

/* Where the cycle counter cannot be trusted, ticks are clock_now's nanoseconds. */
bool clock_uses_cycles(void);
uint64_t clock_ticks(void);

struct clock_point {
    uint64_t ticks;
    uint64_t time;
};

struct clock_point clock_point(void);

/* The line from an earlier point to this moment. Ticks are only ever placed between two known
 * points, so a change in the counter's rate, as after a suspend, spoils no later time. */
struct clock_line {
    struct clock_point from;
    double ns_per_tick;
    int64_t latest;
};

struct clock_line clock_line_from(struct clock_point from);

static inline uint64_t clock_convert(const struct clock_line *line, uint64_t ticks) {
    int64_t time = (int64_t)line->from.time +
                   (int64_t)((double)(int64_t)(ticks - line->from.ticks) * line->ns_per_tick);
    if (time > line->latest)
        time = line->latest;
    return time > 0 ? (uint64_t)time : 0;
}

#endif
