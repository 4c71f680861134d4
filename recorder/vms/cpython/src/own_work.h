/* Brackets what the adapter does for the profile. The recorder ignores a block that it is offered
 * inside own work, so one that is being held back is offered on the side where it was made. */
#ifndef CPYTHON_OWN_WORK_H
#define CPYTHON_OWN_WORK_H

#include "allocations.h"
#include "jitstat.h"

static inline void own_work_begin(void) {
    allocations_catch_up();
    jitstat_begin_own_work();
}

static inline void own_work_end(const char *work) {
    allocations_catch_up();
    jitstat_end_own_work(work);
}

#endif
