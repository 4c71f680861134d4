/* From samples to the cells of their measures. */
#ifndef RECORDER_SAMPLES_H
#define RECORDER_SAMPLES_H

#include "recorder/src/store/sample_buffer.h"

/* These two are safe in a signal handler, and need no lock. The first counts a sample that there
 * is no room for as lost. */
void samples_add(struct sample *sample);
void samples_lose(uint64_t count, uint64_t nanoseconds);

/* The cell that a sample's amount belongs in, made if need be. 0 on failure. */
uint32_t samples_cell_of(const struct sample *sample);

/* Adds the buffered samples to their cells. See sample_buffer_take for `is_patient`. */
void samples_collect(bool is_patient);

/* Whether any sample has ever been collected. */
bool samples_have_been_taken(void);

/* For where nothing may be allocated: the buffered samples count as lost. */
void samples_abandon(void);

/* Drops them, as they belong to no trace. */
void samples_restart(void);

#endif
