/* Phase definitions that other parts of the recorder need. */
#ifndef RECORDER_PHASES_H
#define RECORDER_PHASES_H

#include <stdatomic.h>

#include "format/event.h"
#include "jitstat.h"

/* A phase that the recorder itself names, defined on first use. */
struct builtin_phase {
    const char *name;
    enum trace_role role;
    atomic_uint ref;
};

jitstat_phase phases_builtin(struct builtin_phase *phase);

#endif
