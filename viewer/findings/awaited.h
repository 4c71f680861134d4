/* What the rules for waits share. */
#ifndef VIEWER_FINDINGS_AWAITED_H
#define VIEWER_FINDINGS_AWAITED_H

#include "viewer/model/cause_facts.h"

/* A wait shorter than this in all is no finding, however short the run. */
enum { LEAST_WAIT_NANOSECONDS = 50 * 1000 * 1000 };

/* Whether the cause lists callees, such as a thread's join, that wait for work done elsewhere. That
 * work would have to change, and not the line that waits. */
static inline bool awaits_other_work(const struct cause *cause) {
    return cause->kind == TRACE_CAUSE_WAIT && !cause_is_curable(cause);
}

#endif
