#include "trails.h"

#include "support.h"

#include <stdatomic.h>

enum { TRAILS = 64 };

static void (*visit)(const struct trail *trail);
static struct trail trails[TRAILS];
static _Atomic uint64_t in_use, ended; /* a bit for each trail */

struct trail *trail_begin(const PyThreadState *thread, uint64_t nanoseconds) {
    for (uint64_t taken = in_use; ~taken != 0; taken = in_use) {
        int index = __builtin_ctzll(~taken);
        if (atomic_fetch_or(&in_use, UINT64_C(1) << index) >> index & 1)
            continue;
        struct trail *trail = &trails[index];
        trail->thread = thread;
        trail->time = read_clock(CLOCK_MONOTONIC);
        trail->nanoseconds = nanoseconds;
        trail->is_compiled = false;
        trail->count = 0;
        return trail;
    }
    return NULL;
}

void trail_end(struct trail *trail, bool is_whole) {
    if (trail && is_whole)
        ended |= UINT64_C(1) << (trail - trails);
    else if (trail)
        in_use &= ~(UINT64_C(1) << (trail - trails));
}

void trails_deliver_to(void (*function)(const struct trail *trail)) {
    visit = function;
}

void trails_take(void) {
    if (ended == 0)
        return;
    uint64_t taken = atomic_exchange(&ended, 0);
    for (int index = 0; visit && !vm_is_finalizing() && index < TRAILS; index++)
        if (taken >> index & 1)
            visit(&trails[index]);
    in_use &= ~taken;
}

void trails_after_fork(void) {
    in_use = ended = 0;
}
