/* Encodes what the threads have recorded. The caller then has output.h write it, without the lock.
 */
#ifndef RECORDER_FLUSH_H
#define RECORDER_FLUSH_H

#include "format/event.h"

enum flush {
    FLUSH_PERIODIC, /* what is cheap to leave for a later one may wait */
    FLUSH_ALL,
    FLUSH_IN_HANDLER /* all that can be had with no call of malloc or free */
};

/* Returns the processor time in nanoseconds that the cells took, which grows with their number. */
uint64_t flush(enum flush kind);

void flush_and_mark(struct trace_text name);

/* Flushes, and marks the trace complete. */
void flush_and_end(enum flush kind);

/* Frees retired code, with a flush if there is a trace. */
void flush_retired(void);

/* For a new trace, whose CPU time counts from `cpu_time`. */
void flush_restart(uint64_t cpu_time);

/* Gives up the lock. After state_give_up, it first saves what has been counted, and stops. */
void flush_unlock(void);

#endif
