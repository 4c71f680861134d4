/* Samples of threads that wait. */
#ifndef CPYTHON_WAITS_WAITING_H
#define CPYTHON_WAITS_WAITING_H

#include "internals.h"

#include "jitstat.h"

void waiting_start(void);

/* For the recorder's thread. */
jitstat_sample_result waiting_take_sample(jitstat_sample *sample);

#endif
