/* A thread's cache of the tuples and calls that it has met lately. Each answers in a few dozen
 * instructions, where the thread's memo takes several lookups. Zeroed, it holds nothing. */
#ifndef RECORDER_KNOWN_H
#define RECORDER_KNOWN_H

#include "recorder/src/api/frames.h"
#include "recorder/src/base/mix.h"

enum { KNOWN_BITS = 11, KNOWN_TYPES = 4 };

struct known_tuple {
    uint64_t types[KNOWN_TYPES / 2];
    uint64_t count_and_one;
    jitstat_tuple tuple;
};

/* With the caller's cell in `callee`, the first three are all that decides what a call counts. */
struct known_call {
    uint64_t method_and_tuple;
    const void *signature;
    uint64_t site_and_flags;
    struct callee callee;
    uint32_t cells[4]; /* 0, a sink, for one that this call does not count */
    struct gauge *depth;
};

struct known_calls {
    struct known_tuple tuples[1 << KNOWN_BITS];
    struct known_call calls[1 << KNOWN_BITS];
};

/* A key is looked for here, and then, more slowly, in the slot beside it. */
static inline size_t known_slot(uint64_t key) {
    return key * MIX_ODD >> (64 - KNOWN_BITS);
}

/* NULL unless the thread's cache can be trusted, which it is not while recording is stopped. */
static inline struct known_calls *known_to(struct thread *thread) {
    return atomic_load_explicit(&thread->trusted, memory_order_relaxed);
}

/* Makes the thread's cache if need be, and trusts it. False on failure. */
bool known_prepare(struct thread *thread);

#endif
