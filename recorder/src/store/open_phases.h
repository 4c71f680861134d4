/* Which phases are open on a thread, as a signal handler on that thread can find out. */
#ifndef RECORDER_OPEN_PHASES_H
#define RECORDER_OPEN_PHASES_H

#include "recorder/src/store/ring.h"

/* For whoever has just drained the ring up to `position`, or changed its lane. */
void open_phases_publish(struct ring *ring, const struct jitstat_edge_v1 *position);

/* For the ring's own thread. Fills in the outermost JITSTAT_SAMPLE_PHASES, and returns how many.
 * Safe in a signal handler, and needs no lock. */
size_t open_phases_read(struct ring *ring, jitstat_phase *phases);

#endif
