/* When a job of the recorder's thread is next due. A zeroed schedule is due at once. */
#ifndef RECORDER_SCHEDULE_H
#define RECORDER_SCHEDULE_H

#include "recorder/src/base/clock.h"

struct schedule {
    uint64_t set_at;
    uint64_t pause;
};

/* Makes it due after the longer of two pauses. */
static inline void schedule_after(struct schedule *job, uint64_t least, uint64_t wanted) {
    *job = (struct schedule){clock_read(CLOCK_MONOTONIC), wanted > least ? wanted : least};
}

/* A clock that has stepped back makes the job due, as the difference wraps round. */
static inline uint64_t schedule_time_left(const struct schedule *job) {
    return less(job->pause, clock_read(CLOCK_MONOTONIC) - job->set_at);
}

#endif
