/* Runs the program named after `-m jitstat` by starting CPython's own main again, with nothing on
 * the stack. Its arguments, path, tracebacks and exit status are then CPython's by construction. */
#ifndef CPYTHON_LAUNCH_H
#define CPYTHON_LAUNCH_H

#include "internals.h"

/* Sets what to run from sys.argv and three values, each a str or None. Returns false with an
 * exception set. */
bool launch_configure(PyObject *script, PyObject *module, PyObject *command);

_Noreturn void launch(void);

#endif
