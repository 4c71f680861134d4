/* Turns samples into CPU time, by the readings of clocks.h, and accounts for the rest of that time.
 */
#ifndef VIEWER_VMS_HOTSPOT_JFR_WEIGHTS_H
#define VIEWER_VMS_HOTSPOT_JFR_WEIGHTS_H

#include "viewer/vms/hotspot/jfr_run.h"

struct held_sample {
    uint64_t time;
    uint64_t thread;
    uint64_t period;  /* that it stands for */
    bool is_cpu_time; /* or else the period is by the wall clock, in which the thread could run */
    bool is_recorders;
    uint32_t flags, site, tier, callers, labels;
};

/* `readings` is an array of struct clock_reading, which it takes. */
struct jfr_weights *jfr_weights_new(struct jfr_run *run, GArray *readings);
void jfr_weights_hold(struct jfr_weights *weights, struct held_sample sample);

/* Writes what can be known once every sample before this time has been held. */
void jfr_weights_settle(struct jfr_weights *weights, uint64_t until);

/* Writes the rest, and frees it. */
void jfr_weights_finish(struct jfr_weights *weights);

#endif
