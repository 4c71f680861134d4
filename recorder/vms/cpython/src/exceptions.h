/* Finds lines whose exceptions are caught so often that raising them takes much of the time. */
#ifndef CPYTHON_EXCEPTIONS_H
#define CPYTHON_EXCEPTIONS_H

#include "methods.h"

/* In a window: the method has caught this exception, which came from the instruction at `unit`. */
void exceptions_count(struct method *method, uint32_t unit, uint32_t handler_unit,
                      PyObject *exception);

/* `nanoseconds` is how long windows have been open. */
void exceptions_report(uint64_t nanoseconds);

void exceptions_clear(void);

#endif
