/* Recognises C functions, and names them as a Python programmer would. Safe in a signal handler. */
#ifndef CPYTHON_NATIVES_H
#define CPYTHON_NATIVES_H

#include "guarded.h"

/* Writes a name such as "re.Pattern.match". Returns false for anything that is not a callable
 * written in C, be it Python's or no object at all. */
bool native_name(struct guard *guard, PyObject *callable, char *name, size_t size);

/* Learns where the machine code of the interpreter itself lies. Not for a signal handler. */
void natives_start(void);

enum machine_code { INTERPRETER_CODE, PROFILER_CODE, OTHER_CODE };

/* Whose machine code an interrupted thread was in. */
enum machine_code natives_running(const void *interrupted);

#endif
