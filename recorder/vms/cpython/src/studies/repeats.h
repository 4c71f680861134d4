/* The evidence that one function or call does the same work again. */
#ifndef CPYTHON_STUDIES_REPEATS_H
#define CPYTHON_STUDIES_REPEATS_H

#include "internals.h"

/* One finished run. `result` is 0 where it says nothing, or the run changed its arguments. */
struct call_digest {
    uint64_t arguments;
    uint64_t result;
    uint64_t nanoseconds;
};

/* Start with a zeroed one. */
struct repeats {
    bool is_ruled_out;
    uint64_t brief_calls; /* too quick to be worth caching */
    uint64_t calls;
    uint64_t repeated;
    uint64_t conflicts; /* equal arguments that gave another result */
    uint64_t nanoseconds;
    uint64_t repeated_nanoseconds;
    struct earlier_call *earlier;
};

/* Whether to compare this run. Where many have shown nothing, only a few more are compared. */
bool repeats_are_worth_a_look(const struct repeats *repeats, uint64_t run);

void repeats_add(struct repeats *repeats, struct call_digest call);

/* The part of its time that a cache would save, or 0 unless the evidence is clear. */
double repeats_saving(const struct repeats *repeats);

void repeats_free(struct repeats *repeats);

#endif
