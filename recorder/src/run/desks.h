/* A desk is the room in which the VM fills in one sample, since a signal stack is too small for
 * that. None of this needs the lock, and all is safe in a signal handler. */
#ifndef RECORDER_DESKS_H
#define RECORDER_DESKS_H

#include "recorder/src/store/packed_sites.h"
#include "recorder/src/store/sample_buffer.h"

struct desk {
    jitstat_sample sample; /* first, so that a pointer to it leads to its desk */
    jitstat_site stack[MOST_SAMPLE_DEPTH + 1];
    jitstat_phase phases[JITSTAT_SAMPLE_PHASES];
    struct packed_sites packed;
};

bool desks_prepare(void);

/* With an empty sample. NULL if all are taken, or none is prepared. */
struct desk *desk_take(void *context);
void desk_leave(struct desk *desk);

/* What the VM has filled in, with no amount. It points into the desk. */
struct sample desk_sample(const struct desk *desk, jitstat_measure measure);

/* In a forked child, where the threads that had desks do not exist. */
void desks_forget(void);

#endif
