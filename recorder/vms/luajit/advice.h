/* What a user can do about each thing that keeps code from being compiled. */
#ifndef LUAJIT_ADVICE_H
#define LUAJIT_ADVICE_H

#include "jitstat.h"

struct advice {
    jitstat_cause cause;
    bool is_general;    /* one option cures it everywhere */
    bool replaces_call; /* the cure saves the C function's own time too */
};

/* Zeroed for an abort that is a normal step on the way to a good trace. */
struct advice advice_for_abort(const char *reason);

/* `callee` is the built-in function at which a trace had to stop, or "a C function". */
struct advice advice_for_stitch(const char *callee);

struct advice advice_for_flushes(void);

#endif
