/* Samples the threads that are not running, from the recorder's thread and with no signal. */
#ifndef RECORDER_WAITS_H
#define RECORDER_WAITS_H

#include "jitstat.h"

/* Looks at every thread once. With no `sampler`, it finds only the time spent waiting for a core.
 * Returns how long to rest. */
uint64_t waits_look(jitstat_sampler *sampler, void *context);

#endif
