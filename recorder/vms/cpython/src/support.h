/* Memory, text and look-ups, none of which may ever raise an exception in the program. */
#ifndef CPYTHON_SUPPORT_H
#define CPYTHON_SUPPORT_H

#include "internals.h"

#include "recorder/vms/common/clock.h"
#include "recorder/vms/common/memory.h"

static inline bool is_main_interpreter(void) {
    return PyInterpreterState_Get() == PyInterpreterState_Main();
}

/* Such as "1.2 ms". */
struct duration {
    char text[24];
};
struct duration format_duration(double nanoseconds);

/* Without the GIL, a lock stands in for it in the few calls that change shared state. They do not
 * nest, and no sample takes it. With the GIL these do nothing. */
void begin_exclusive(void);
void end_exclusive(void);

/* A str as UTF-8 bytes, with lone surrogates escaped. Read it with text_of, and release it. */
PyObject *encode(PyObject *string);
const char *text_of(PyObject *encoded);

/* Borrowed, or NULL. It imports nothing, and runs none of the program's code. */
PyObject *attribute_of_module(const char *module, const char *name);

/* Releases the result of a call, and says whether there was one. */
bool succeeded(PyObject *result);

/* CPython turns it on only after sitecustomize has run. Before 3.14 there is no way to ask. */
bool is_jit_on(void);

#endif
