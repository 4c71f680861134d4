/* How any thread, or a signal handler, wakes the flush thread early. It needs no lock. */
#ifndef RECORDER_BELL_H
#define RECORDER_BELL_H

#include <stdint.h>

void bell_ring(void);

/* Returns after that long, or as soon as the bell has rung since the last wait. */
void bell_wait(uint64_t nanoseconds);

#endif
