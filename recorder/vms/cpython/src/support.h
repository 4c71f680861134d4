/* Memory and text, neither of which may ever raise an exception in the program. */
#ifndef CPYTHON_SUPPORT_H
#define CPYTHON_SUPPORT_H

#include "internals.h"

/* Zeroed memory. On failure it warns once and gives NULL, and the caller leaves something out. */
void *allocate(size_t size);

/* Makes room for one more item in a list, and returns the list or NULL. */
void *make_room(void *items, size_t count, size_t *capacity, size_t item_size);

/* A str as UTF-8 bytes, with lone surrogates escaped. Read it with text_of, and release it. */
PyObject *encode(PyObject *string);
const char *text_of(PyObject *encoded);

#endif
