/* Reads asyncio's tasks, through the attributes that their classes define in C. It needs the GIL,
 * and runs none of the program's code. */
#ifndef CPYTHON_WAITS_AWAITS_H
#define CPYTHON_WAITS_AWAITS_H

#include "internals.h"

/* False until asyncio has been imported. Call the others only after it has returned true. */
bool awaits_prepare(void);

bool is_task(PyObject *object);
bool task_is_done(PyObject *task);

/* The task that an event loop's callback makes a step of, or NULL. Borrowed. */
PyObject *task_of_callback(PyObject *callback);

/* Records that a suspended task has waited, at its awaits and under the tasks that await it. One
 * that waits for other tasks is left out, since their waits are under it already. */
void awaits_record(PyObject *task, uint64_t nanoseconds);

#endif
