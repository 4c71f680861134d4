/* Records each of CPython's collections as a cycle of one slice. */
#ifndef CPYTHON_COLLECTIONS_H
#define CPYTHON_COLLECTIONS_H

#include "internals.h"

/* Returns false with an exception set. */
bool collections_start(void);
void collections_stop(void);

/* Safe in a signal handler. */
bool collections_are_running_on(const PyThreadState *thread);

#endif
