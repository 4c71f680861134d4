/* Ticks, which are cheap to read, and their conversion to the trace's nanoseconds.
 * Only the first two calls need the lock. */
#ifndef RECORDER_CLOCK_H
#define RECORDER_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

void clock_start(void);

/* Makes this moment time 0, in a forked child. */
void clock_restart(void);

uint64_t clock_start_unix(void);
uint64_t clock_now(void);

/* Where the cycle counter cannot be trusted, ticks are clock_now's nanoseconds. */
bool clock_uses_cycles(void);
uint64_t clock_ticks(void);

/* Ticks and time read together. Conversions are most exact near the moment of the anchor. */
struct clock_anchor {
    uint64_t ticks;
    int64_t time;
    double ns_per_tick;
};

struct clock_anchor clock_anchor(void);

static inline uint64_t clock_convert(const struct clock_anchor *anchor, uint64_t ticks) {
    int64_t time =
        anchor->time - (int64_t)((double)(int64_t)(anchor->ticks - ticks) * anchor->ns_per_tick);
    return time > 0 ? (uint64_t)time : 0;
}

#endif
