/* Starts and stops every part of the adapter. Its state relies on one GIL, so only the main
 * interpreter is recorded. */
#ifndef CPYTHON_RECORDING_H
#define CPYTHON_RECORDING_H

#include "internals.h"

struct recording_options {
    bool is_profile; /* sample stacks, and count in windows */
    bool with_types;
    bool with_causes;
    bool with_allocations;
};

/* Records the whole process, if JITSTAT_TRACE asks for that. A failure costs a warning. */
void recording_follow_process(struct recording_options options);

/* Records from here on, frames that are running included. With the path of a `lease`, a profile
 * lasts while another process holds a lock on that file. Returns false with an exception set. */
bool recording_start(const char *path, struct recording_options options, const char *lease);

/* Ends the trace, and takes out all that the adapter has put into the interpreter. */
void recording_stop(void);

#endif
