/* YJIT's counters, read straight from its memory. Asking Ruby for one takes microseconds, which is
 * too long to do at every exit. */
#ifndef RUBY_YJIT_COUNTERS_H
#define RUBY_YJIT_COUNTERS_H

#include "jitstat.h"

struct yjit_counter {
    const char *name;
    const volatile uint64_t *address; /* NULL for one that never moves */
    uint64_t seen;
    jitstat_cause cause; /* for whoever explains it */
};

/* False if it cannot be found. The name must be a counter's, and no compiled code may be running on
 * another thread. */
bool yjit_counter_find(struct yjit_counter *counter, const char *name);

/* What it has gained since this was last asked. */
static inline uint64_t yjit_counter_gain(struct yjit_counter *counter) {
    uint64_t now = counter->address ? *counter->address : 0;
    uint64_t gain = now > counter->seen ? now - counter->seen : 0;
    counter->seen = now;
    return gain;
}

#endif
