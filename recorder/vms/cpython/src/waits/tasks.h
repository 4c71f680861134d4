/* Times the waits of asyncio's tasks. The event loop runs every step of a task through Handle._run,
 * so a task has waited from the end of one step to the start of its next. An idle task costs
 * nothing. */
#ifndef CPYTHON_WAITS_TASKS_H
#define CPYTHON_WAITS_TASKS_H

#include "methods.h"

/* Starts watching if asyncio has been imported. `were_running` says that tasks may exist already.
 */
void tasks_look_for_asyncio(bool were_running);

/* For events of a method that has asked for some on behalf of waits. */
void tasks_see_call(const struct method *method, const vm_frame *frame, bool is_return);

/* Records the waits that are still going on, up to now. */
void tasks_catch_up(void);

void tasks_clear(void);

#endif
