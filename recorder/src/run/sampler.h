/* Asks the VM for samples of its threads, for as long as there is a trace. */
#ifndef RECORDER_SAMPLER_H
#define RECORDER_SAMPLER_H

#include "jitstat.h"

struct sampling {
    jitstat_sampling_info functions; /* with no `running`, nothing is sampled */
    bool is_cpu_only;                /* as jitstat_start_sampling describes */
};

void sampler_configure(long samples_a_second);

/* No timer may be running. */
void sampler_choose(struct sampling sampling);

/* Starts the timers, if a function has been chosen. False, with a warning, if it cannot. */
bool sampler_start(void);

/* Stops them, and counts as lost what no sample has weighed. It does not allocate. */
void sampler_stop(void);

/* For the recorder's thread. Returns how long to rest. */
uint64_t sampler_look_for_waits(void);

/* In a forked child. */
void sampler_forget(void);

#endif
