/* From samples to the cells of time. */
#ifndef RECORDER_SAMPLES_H
#define RECORDER_SAMPLES_H

#include "recorder/src/store/sample_buffer.h"

/* These two are safe in a signal handler, and need no lock. The first cuts a stack that is too
 * deep, and counts a sample that there is no room for as lost. */
void samples_add(struct sample sample);
void samples_lose(uint64_t count, uint64_t nanoseconds);

/* Adds the waiting samples to their cells. See sample_buffer_take for `is_patient`. */
void samples_collect(bool is_patient);

/* The same where nothing may be allocated, so they count as lost. */
void samples_abandon(void);

/* Drops them, as they belong to no trace. */
void samples_restart(void);

#endif
