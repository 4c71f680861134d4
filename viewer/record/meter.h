/* Watches a command's processes from outside, for what no VM reports: their memory, the time in
 * which all of them slept, and the kernel's total of their CPU time. */
#ifndef VIEWER_RECORD_METER_H
#define VIEWER_RECORD_METER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include "viewer/record/lookout.h"

/* What the kernel charged to some processes. */
struct usage {
    uint64_t cpu;
    uint64_t peak;       /* the resident bytes of the largest of them */
    uint64_t main_cpu;   /* of the command's first thread, */
    uint64_t main_queue; /* which also waited this long for a core */
};

/* Its readings go to a file in the folder. NULL if that cannot be made. The lookout has
 * a turn after each. */
struct meter *meter_new(const char *folder, const struct lookout *lookout, GError **error);

/* Leaves out a child of jitview that is no part of the command. */
void meter_exempt(struct meter *meter, pid_t helper);

/* Takes a reading if one is due. Returns the milliseconds until the next. */
int meter_tick(struct meter *meter);

/* The run ended at `end`, on g_get_monotonic_time's clock. Frees the meter. */
void meter_finish(struct meter *meter, int64_t end, struct usage usage);

/* What the traces of a run's processes hold. */
struct traced {
    uint64_t cpu;
    uint64_t explained_cpu; /* as samples, or as time that they say has none */
    bool has_samples, has_waits;
};

/* Writes the readings in a folder as the account of a run, which docs/format.md describes. */
void meter_write_account(const char *folder, struct traced traced, FILE *trace);

#endif
