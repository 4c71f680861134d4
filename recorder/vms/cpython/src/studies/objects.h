/* Looks inside the program's objects. It runs none of the program's code, changes no object and
 * takes no reference, so what it gives is good only until Python runs again. */
#ifndef CPYTHON_STUDIES_OBJECTS_H
#define CPYTHON_STUDIES_OBJECTS_H

#include "internals.h"

enum { NO_LENGTH = -1 };

/* The number of items in a built-in container or an array, of which it may be a subclass. */
Py_ssize_t object_length(PyObject *object);

/* The memory of a str, bytes, bytearray or array. False for any other object. */
bool object_bytes(PyObject *object, const char **bytes, size_t *size);

/* Classes, modules, code, and functions with their caches: what they hold is the program, and not
 * its data. */
bool object_is_program(PyObject *object);

/* Whether it is of a class written in C whose state only that class can read. */
bool object_is_opaque(PyObject *object);

enum part_kind { ATTRIBUTE, ITEM, KEY, VALUE, HIDDEN };

struct part {
    enum part_kind kind;
    PyObject *object;
    PyObject *name; /* of an attribute, or NULL */
    /* Of an item, among those that are given. From the end it is negative, as in Python. */
    Py_ssize_t position;
};

/* It returns false to hear of no more. */
typedef bool part_visitor(const struct part *part, void *context);

/* Visits the attributes, and then `from_each_end` items from both ends of a container. Returns
 * whether that was everything. */
bool object_visit(PyObject *object, Py_ssize_t from_each_end, part_visitor *visit, void *context);

/* The same for the items alone. */
bool object_visit_items(PyObject *object, Py_ssize_t from_each_end, part_visitor *visit,
                        void *context);

/* An attribute that the instance itself holds, or NULL. */
PyObject *object_attribute(PyObject *object, const char *name);

#endif
