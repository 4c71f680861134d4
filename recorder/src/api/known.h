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

/* All that decides what a call counts. */
struct call_key {
    uint64_t method_and_tuple;
    const void *signature;
    uint64_t site_and_caller;
    uint16_t flags;
};

struct known_call {
    struct call_key key;
    struct frame frame;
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

/* NULL unless the calling thread's cache can be trusted. It is stale while recording is stopped. */
static inline struct thread *thread_that_knows(void) {
    struct thread *thread = this_thread;
    bool is_fresh = thread && !atomic_load_explicit(&thread->is_stale, memory_order_relaxed);
    return is_fresh && thread->known ? thread : NULL;
}

/* Makes the thread's cache if need be. False on failure. */
bool known_prepare(struct thread *thread);

#endif
