/* A trail is the code that one sample found running. The signal handler leaves it in a ring, for
 * code that holds the GIL to pick up. Take them all before any code object is freed. */
#ifndef CPYTHON_TRAILS_H
#define CPYTHON_TRAILS_H

#include "units.h"

enum { TRAIL_STEPS = 96 };

struct step {
    PyCodeObject *code;
    uint32_t unit;
    uint8_t owner; /* an enum owner */
    bool calls_c;  /* it is at a call of a function written in C */
};

struct trail {
    const PyThreadState *thread; /* only compared */
    uint64_t time;               /* on the monotonic clock */
    uint64_t nanoseconds;        /* of CPU time; 0 for a thread that was waiting */
    bool is_compiled;
    uint32_t count;
    struct step steps[TRAIL_STEPS]; /* the innermost ones, innermost first */
};

/* These two are safe in a signal handler. The first gives NULL if the ring is full. */
struct trail *trail_begin(const PyThreadState *thread, uint64_t nanoseconds);
void trail_end(struct trail *trail, bool is_whole);

/* Says who is to be given each trail. NULL drops them. */
void trails_deliver_to(void (*function)(const struct trail *trail));

/* Delivers those that have ended, in no order. It needs the GIL. */
void trails_take(void);

/* In a forked child, where the threads that were writing trails do not exist. */
void trails_after_fork(void);

#endif
