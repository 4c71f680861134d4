/* The lengths of the containers and strings that some variables hold, directly or a few steps in.
 */
#ifndef CPYTHON_STUDIES_LENGTHS_H
#define CPYTHON_STUDIES_LENGTHS_H

#include "internals.h"
#include "studies/length.h"

enum { MOST_ROOTS = 24 };

/* Where a search starts. */
struct root {
    PyObject *object;
    const char *name;     /* NULL for a value that no variable holds */
    bool is_input;        /* an argument or an operand */
    PyObject *used_names; /* a tuple of the only attributes of it that count, or NULL for all */
};

/* Adds what it finds, nearest first. `has_name` says for which keys no path is needed; it may be
 * NULL. */
void lengths_find(struct lengths *lengths, const struct root *roots, size_t root_count,
                  bool (*has_name)(uint64_t key, const void *context), const void *context);

/* Adds a result that is, or starts with, a position in the longest of those found so far. */
void lengths_add_result(struct lengths *lengths, PyObject *result);

/* Adds what lies between two positions in a str or bytes, if these are such. `to` may be NULL. */
void lengths_add_range(struct lengths *lengths, PyObject *text, PyObject *from, PyObject *to);

/* Whether the result could have been found by searching one of these. */
bool lengths_may_hold(const struct lengths *lengths, PyObject *result);

/* Adds the result's position in one of `holders`, which were found since Python last ran. */
void lengths_add_found(struct lengths *lengths, const struct lengths *holders, PyObject *result);

#endif
