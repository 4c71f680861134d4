/* The stretches of a process's time within which flushes and short spans may be added up. */
#ifndef VIEWER_COMPACT_INTERVALS_H
#define VIEWER_COMPACT_INTERVALS_H

#include <glib.h>
#include <stdint.h>

/* These times count from the start of the earliest process. */
struct intervals {
    uint64_t every;
    GArray *marks; /* of all processes, as uint64_t, in order */
    uint64_t process_start;
};

/* Where the interval that holds `time` ends. Both count from the start of the process. */
uint64_t interval_end(const struct intervals *intervals, uint64_t time);

#endif
