/* Follows each thread's call stack, to know whose frame a site reports from. No lock is needed. */
#ifndef RECORDER_FRAMES_H
#define RECORDER_FRAMES_H

#include "jitstat.h"
#include "recorder/src/threads.h"

/* One method, signature and argument tuple. Never moves. */
struct call {
    uint32_t method;
    uint32_t tuple;
    uint32_t hits;
    uint32_t osr_entries;
    struct gauge *depth;
};

/* Returns a zeroed handle if the frame cannot be followed. */
jitstat_frame frames_push(struct thread *thread, const struct call *call);

/* NULL if the frame is no longer on the stack. */
const struct call *frames_find(const struct thread *thread, jitstat_frame frame);

/* The innermost frame of the site's method, dropping those above it. NULL if there is none. */
const struct call *frames_unwind_to(struct thread *thread, jitstat_site site);

#endif
