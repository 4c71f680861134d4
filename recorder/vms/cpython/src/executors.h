/* CPython's JIT, from 3.14. It compiles traces, each of which is an executor. Asking for events
 * would throw them away, so they are only read: a tick compares CPython's list with what it saw
 * before. */
#ifndef CPYTHON_EXECUTORS_H
#define CPYTHON_EXECUTORS_H

#include "methods.h"

/* The tier of compiled code if the thread is in some, or else a zeroed one. Safe in a signal
 * handler. */
jitstat_tier executors_tier_of(const PyThreadState *thread);

/* Only while the JIT is on. Records the executors that have come and gone, and the side exits that
 * they have counted. */
void executors_look(void);

/* What has been seen at some of a method's instructions. */
struct compilation {
    bool was_compiled;    /* a trace has started at one of them */
    uint32_t exit;        /* the one that traces have left most often, or NO_INSTRUCTION */
    const char *guard;    /* why they left there */
    uint32_t unsupported; /* the first that the JIT cannot compile, or NO_INSTRUCTION */
};
struct compilation executors_between(const struct method *method, uint32_t first, uint32_t last);

void executors_see_dying_code(const PyCodeObject *code);
void executors_clear(void);

#endif
