/* What the rules for waits share. */
#ifndef VIEWER_FINDINGS_AWAITED_H
#define VIEWER_FINDINGS_AWAITED_H

#include "viewer/model/cause_facts.h"
#include "viewer/model/samples.h"

/* A wait shorter than this in all is no finding, however short the run. */
enum { LEAST_WAIT_NANOSECONDS = 50 * 1000 * 1000 };

/* Whether the cause lists callees, such as a thread's join, that wait for work done elsewhere. That
 * work would have to change, and not the line that waits. */
static inline bool awaits_other_work(const struct cause *cause) {
    return cause->kind == TRACE_CAUSE_WAIT && !cause_is_curable(cause);
}

/* Whether a wait is inside such a callee, below the user's innermost line. */
static inline bool is_for_other_work(const struct cell *wait, struct callee_index *joins) {
    FOR_EACH_FRAME (frame, wait) {
        if (callee_cause(joins, frame.site->method))
            return true;
        if (site_is_own(frame.site))
            break;
    }
    return false;
}

#endif
