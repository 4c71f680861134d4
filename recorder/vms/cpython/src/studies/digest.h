/* Sums objects up in 64 bits, so that two calls can be compared without keeping anything of them.
 * A digest reads a few hundred objects, nearest first, so it can miss a change that lies deeper. */
#ifndef CPYTHON_STUDIES_DIGEST_H
#define CPYTHON_STUDIES_DIGEST_H

#include "internals.h"

/* What is left unread of an argument counts by its address, so only the same object is equal. A
 * result is often made anew, so there it counts by its class and length. NULL is allowed. */
uint64_t digest_of_argument(PyObject *object);
uint64_t digest_of_result(PyObject *object);

/* One object without what it holds: by value if it is a number or a string, or else by address. */
uint64_t digest_of_item(PyObject *object);

/* Whether two of these being equal says anything. None does not, and nor does an iterator, whose
 * items are yet to come. */
bool digest_is_telling(PyObject *result);

#endif
