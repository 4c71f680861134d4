/* Samples of CPU time, which are taken in the recorder's signal handler. */
#ifndef CPYTHON_SAMPLES_H
#define CPYTHON_SAMPLES_H

#include "internals.h"

#include "jitstat.h"

/* Starts the sampling of waits too. Where no timer can be had, the recorder warns. */
void samples_start(jitstat_sampler *waiting);
void samples_stop(void);

#endif
