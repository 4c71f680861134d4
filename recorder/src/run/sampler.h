/* Asks the VM for a sample whenever a thread's timer fires, for as long as there is a trace. */
#ifndef RECORDER_SAMPLER_H
#define RECORDER_SAMPLER_H

#include "jitstat.h"
#include "recorder/src/store/places.h"

void sampler_configure(long samples_a_second);

/* NULL for none. No timer may be running. */
void sampler_choose(jitstat_sampler *sampler, void *context);

/* Starts the timers, if a function has been chosen. False, with a warning, if it cannot. */
bool sampler_start(void);

/* Stops them, and counts as lost what no sample has weighed. It does not allocate. */
void sampler_stop(void);

/* The room for places that goes with a sample which is being filled in. It needs no lock. */
struct places *sampler_places(jitstat_sample *sample);

/* In a forked child. */
void sampler_forget(void);

#endif
