/* The figures on garbage collection that a VM can ask for while it runs. They have a lock of their
 * own, so that a flush in progress never lengthens a pause. Pauses that overlap count as one. */
#ifndef RECORDER_PAUSES_H
#define RECORDER_PAUSES_H

#include "jitstat.h"

void pauses_begin(uint64_t now);
void pauses_end(uint64_t now);

/* With the pause that is under way. */
uint64_t pauses_total(uint64_t now);

uint64_t pauses_longest(void);
void pauses_clear_longest(void);

void pauses_set_listener(jitstat_gc_callback *callback, void *context);
void pauses_notify(jitstat_gc_event event);

/* For a new trace, and for a forked child, whose figures start from 0. */
void pauses_restart(void);
void pauses_forget(void);

#endif
