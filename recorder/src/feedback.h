/* What sites see, kept apart by the argument tuple of the running frame. No lock is needed. */
#ifndef RECORDER_FEEDBACK_H
#define RECORDER_FEEDBACK_H

#include "recorder/src/frames.h"

/* Credits the call's method and arguments to the site that it came from. */
void feedback_credit_caller(struct thread *thread, const jitstat_call *call);

#endif
