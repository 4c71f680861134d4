/* Reads CPython's objects from a signal handler, where any pointer may be half written or stale.
 * Nothing here allocates, locks or faults: the kernel is asked whether a page can be read. */
#ifndef CPYTHON_GUARDED_H
#define CPYTHON_GUARDED_H

#include "internals.h"

enum { GUARD_PAGES = 64 };

/* The pages that one sample has found readable. Start with a zeroed one. Code that holds the GIL
 * and knows its pointers to be good passes NULL instead. */
struct guard {
    uintptr_t pages[GUARD_PAGES];
};

bool guard_can_read(struct guard *guard, const void *start, size_t size);

/* Whether this looks like a live object, whose first `size` bytes and whose type can be read. */
bool guard_is_object(struct guard *guard, const void *object, size_t size);

/* The class of such an object, or NULL. Another thread may free the object at any moment. */
const PyTypeObject *guard_class(struct guard *guard, const void *object, size_t size);

/* The contents of a bytes object, or NULL. */
const uint8_t *guard_bytes(struct guard *guard, const PyObject *bytes);

/* A C string, or NULL. */
const char *guard_string(struct guard *guard, const char *string);

/* A str as encode() gives it, or NULL. Text that is not ASCII goes into the buffer, cut to fit. */
const char *guard_text(struct guard *guard, PyObject *string, char *buffer, size_t size);

/* The value in a dict whose keys are all str, or NULL. It is for small dicts: the search is linear.
 */
PyObject *guard_item(struct guard *guard, PyObject *dict, const char *key);

#endif
