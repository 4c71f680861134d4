/* Looks into classes, instances and functions for a probe, and runs none of the program's code. */
#ifndef CPYTHON_LOOKUP_H
#define CPYTHON_LOOKUP_H

#include "internals.h"

/* These three give a borrowed object, or NULL. */
PyObject *lookup_in_dict(PyObject *dict, const char *name);
PyObject *lookup_in_class(PyTypeObject *class, const char *name);

/* The same, but only if it is a function written in Python. */
PyObject *lookup_hook(PyTypeObject *class, const char *name);

/* Whether the class or a base of it has this name, as its tp_name gives it. */
bool derives_from(const PyTypeObject *class, const char *name);

static inline bool is_written_in_python(const PyTypeObject *class) {
    return !(class->tp_flags & Py_TPFLAGS_IMMUTABLETYPE);
}

/* A str as UTF-8 that lasts as long as it does, or "?". */
const char *plain_text(PyObject *string);

/* The dict that an instance has been given in place of its compact attributes, or NULL. */
PyObject *made_dict(PyObject *object);

/* Whether it has lost its compact attributes for good. From 3.13 a dict can share them. */
bool has_left_compact_form(PyObject *object);

/* Whether instances of the class have ever had this attribute, or this instance has it. */
bool has_own_attribute(PyObject *object, const char *name);

/* How many attribute names the instances of a class share, and whether there is room for more. */
Py_ssize_t shared_name_count(const PyTypeObject *class, bool *is_full);

/* CPython's stamp on a dict's set of keys. A change sets it to 0 until a site is specialised. */
uint32_t keys_version(PyObject *dict);

struct code_outline {
    uint32_t instructions;
    bool calls;
    bool loops;
    bool passes_star_arguments;
};

struct code_outline outline_of(PyObject *function);

#endif
