/* Finds who holds the lock that a thread waits for. Python's locks keep no owner, but a `with`
 * statement keeps its lock on the operand stack for as long as it holds it. */
#ifndef CPYTHON_WAITS_LOCKS_H
#define CPYTHON_WAITS_LOCKS_H

#include "guarded.h"

/* Writes "held by NAME (FILE:LINE)", or returns false. It needs no GIL. */
bool locks_name_holder(struct guard *guard, PyThreadState *waiter, char *text, size_t size);

#endif
