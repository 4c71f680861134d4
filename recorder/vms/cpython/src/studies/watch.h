/* Watches runs of the code that is being studied, in bursts that together take a fortieth of the
 * CPU time. A burst asks sys.monitoring for events in that one code object. */
#ifndef CPYTHON_STUDIES_WATCH_H
#define CPYTHON_STUDIES_WATCH_H

#include "studies/study.h"

/* For a tick: shares out what this much CPU time has earned, and starts the bursts that are due. */
void watch_attend(uint64_t nanoseconds, bool (*is_hot)(const struct heat *heat));

/* Drops the runs that are under way. */
void watch_end_burst(struct study *study);

enum call_event { CALL_STARTS, CALL_YIELDS, CALL_RESUMES, CALL_RETURNS };

/* `value` is what is yielded or returned. While windows slow the program, no run begins. */
void watch_call(struct method *method, enum call_event event, PyObject *value, bool is_slowed);

/* Returns whether it wants to hear of this instruction again. */
bool watch_instruction(struct method *method, uint32_t instruction, bool is_slowed);

/* Whether the holder of the GIL is looking at a run now. Safe in a signal handler. */
bool watch_is_busy(void);

#endif
