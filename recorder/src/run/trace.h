/* The beginning of a trace: the first of a process, a later one, or a forked child's. */
#ifndef RECORDER_TRACE_H
#define RECORDER_TRACE_H

#include "recorder/src/file/claim.h"

/* Leaves the state RUNNING. Returns 0 or an errno value, and prints nothing. */
int trace_begin(enum claimant claimant);

/* The same, but a failure warns and stops. */
void trace_begin_or_warn(enum claimant claimant);

/* In a forked child, at once. Its trace begins later, if ever, but counts from now. */
void trace_note_fork(void);

/* Whether a child that has not begun its trace has something to put in it, though it has made no
 * call: counts at fixed addresses, or sampled time. Unless `is_ending`, it must also have worked
 * for longer than it takes to get from a fork to an exec. */
bool trace_is_wanted_by_child(bool is_ending);

/* Changes with each trace and each fork. It needs no lock. */
uint32_t trace_serial(void);

/* What every trace of this process says of the VM. */
void trace_describe(const char *vm, const char *meaning);
void trace_label_hits(bool as_samples);

#endif
