/* Reads from the bytecode what an instruction's operands are called in the source. */
#ifndef CPYTHON_STUDIES_OPERANDS_H
#define CPYTHON_STUDIES_OPERANDS_H

#include "methods.h"
#include "studies/lengths.h"

enum { MOST_OPERANDS = 8, MOST_VARIABLES = 8, LONGEST_NAME = 48 };

struct operands {
    uint32_t first_slot; /* in the frame */
    uint32_t count;
    char names[MOST_OPERANDS][LONGEST_NAME]; /* such as self.rows[...]; "" for a computed value */
    /* Every variable that is read on the way, as `rows` is for sum(x for x in rows). */
    struct variable {
        PyObject *name; /* the code object keeps it alive */
        int32_t local;  /* -1 for a global */
    } variables[MOST_VARIABLES];
    uint32_t variable_count;
};

/* False if the instruction's operands cannot be found, or are too many. */
bool operands_read(struct operands *operands, const struct method *method, uint32_t instruction);

/* Fills in the roots of a frame that is about to run the instruction, and returns how many. */
size_t operands_as_roots(const struct operands *operands, const vm_frame *frame,
                         struct root *roots);

/* The same for its variables alone, which are still there once it has run. */
size_t variables_as_roots(const struct operands *operands, const vm_frame *frame,
                          struct root *roots);

#endif
