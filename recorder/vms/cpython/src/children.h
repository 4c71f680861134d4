/* Warns of a child that runs Python and will not be recorded. Its environment is the program's
 * business, so it is never changed. */
#ifndef CPYTHON_CHILDREN_H
#define CPYTHON_CHILDREN_H

#include "internals.h"

/* Watches the subprocess module, os.posix_spawn and multiprocessing. */
void children_start(void);
void children_stop(void);

/* For a call with the arguments of os.execv or os.execve. */
void children_check_exec(PyObject *const *arguments, size_t count);

#endif
