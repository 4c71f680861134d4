/* Phases that are open in a coroutine or a generator. They are kept in a context variable, so they
 * follow a task across its awaits, and into the tasks and threads that inherit its context. */
#ifndef CPYTHON_TASK_PHASES_H
#define CPYTHON_TASK_PHASES_H

#include "guarded.h"
#include "jitstat.h"

struct task_phase;

/* Call it before any is opened. Returns false with an exception set. */
bool task_phases_prepare(void);

/* Whether the running context has one open. */
bool task_phases_are_open(void);

/* Opens a span inside the context's innermost. NULL if there is no memory. */
struct task_phase *task_phase_open(jitstat_phase phase);
void task_phase_close(struct task_phase *open);

/* Appends those that are open in a context, outermost first, and returns the new count. Safe in a
 * signal handler. */
size_t task_phases_of(struct guard *guard, const PyObject *context, jitstat_phase *phases,
                      size_t count);

#endif
