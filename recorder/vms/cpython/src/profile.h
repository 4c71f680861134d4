/* The parts that only a profile has, and what they do at each tick. */
#ifndef CPYTHON_PROFILE_H
#define CPYTHON_PROFILE_H

#include "ticks.h"

struct profile_options {
    bool with_windows;
    bool with_causes;
    bool with_allocations;
    struct lease lease;
};

void profile_start(struct profile_options wanted);

/* Reports what has been found so far, as before the process ends. It needs the GIL. */
void profile_report(void);

/* It reports first. This and the next do nothing outside a profile. */
void profile_stop(void);

void profile_see_dying_code(PyCodeObject *code);

#endif
