/* Python's classes as the recorder's types and tuples. No class is kept alive. */
#ifndef CPYTHON_TYPES_H
#define CPYTHON_TYPES_H

#include "internals.h"

#include "jitstat.h"

/* The type of a value, which for a class is that class as a type object. NULL is "(unknown)". */
jitstat_type type_of(PyObject *value);

/* The types of the named parameters of a frame that is starting. */
jitstat_tuple arguments_of(const vm_frame *frame);

#endif
