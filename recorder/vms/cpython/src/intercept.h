/* Runs C code around one of CPython's built-in functions. The function object stays the same, so
 * its name, its signature, tracebacks and the references that already exist are unaffected. */
#ifndef CPYTHON_INTERCEPT_H
#define CPYTHON_INTERCEPT_H

#include "internals.h"

/* It is given the call's positional arguments. */
typedef void before_call(PyObject *const *arguments, size_t count);

/* Either hook may be NULL. This does nothing where the build lacks the function. */
void intercept(const char *module, const char *name, before_call *before, void (*after)(void));

/* Gives every function its own code back. */
void intercept_nothing(void);

#endif
