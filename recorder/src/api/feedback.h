/* What sites see, kept apart by the argument tuple of the running frame. No lock is needed. */
#ifndef RECORDER_FEEDBACK_H
#define RECORDER_FEEDBACK_H

#include "format/event.h"
#include "recorder/src/api/frames.h"

/* The cell for one thing that the site saw, or 0. `running` may be NULL. */
uint32_t feedback_cell(struct thread *thread, jitstat_site site, const struct callee *running,
                       enum trace_cell_kind kind, uint32_t subject);

#endif
