/* Runs C code around one of CPython's built-in functions. The function object stays the same, so
 * its name, its signature, tracebacks and the references that already exist are unaffected. */
#ifndef CPYTHON_INTERCEPT_H
#define CPYTHON_INTERCEPT_H

#include "internals.h"

/* `after` may be NULL. This does nothing where the build lacks the function. */
void intercept(PyObject *module, const char *name, void (*before)(void), void (*after)(void));

#endif
