/* Ticks, which are cheap to read, and their conversion to the trace's nanoseconds.
 * Only the first two calls need the lock. */
#ifndef RECORDER_CLOCK_H
#define RECORDER_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

void clock_start(void);

/* Makes this moment the trace's time 0, in a forked child. */
void clock_restart(void);

uint64_t clock_start_unix(void);
uint64_t clock_now(void);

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
