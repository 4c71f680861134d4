/* Finds the Python state of one of the process's threads, with no lock and no thread-local storage.
 * CPython's own way uses the latter, which may allocate in a shared library. */
#ifndef CPYTHON_THREADS_H
#define CPYTHON_THREADS_H

#include "guarded.h"

/* Call it with the GIL, before the others. They are safe in a signal handler. */
void threads_start(void);

/* NULL for a thread that runs no Python of the recorded interpreter, as one of BLAS's. */
PyThreadState *threads_find(struct guard *guard, pid_t thread);

/* The thread after this one, or the first for NULL. NULL at the end. */
PyThreadState *threads_next(struct guard *guard, const PyThreadState *thread);

/* Whether a futex is one of the GIL's own. */
bool threads_is_in_gil(uint64_t address);

#endif
