/* Looks at the operands of an instruction that is about to run, for a cause.
 *
 * Nothing here runs the program's code, and nothing changes an object. In particular no __dict__ is
 * asked for, since that would make the very cause that is looked for. */
#ifndef CPYTHON_INSPECT_H
#define CPYTHON_INSPECT_H

#include "causes.h"
#include "methods.h"

/* What the earlier runs in one probe have shown of a class. */
struct class_note {
    const PyTypeObject *class; /* only compared */
    unsigned version;
    bool was_written;
};

enum { MOST_CLASS_NOTES = 24 };

/* One run of one instruction. */
struct occasion {
    const vm_frame *frame;
    const struct method *method;
    const struct instruction *instruction;
    uint32_t depth;     /* of the operand stack */
    PyObject *name;     /* of the attribute or the global, or NULL */
    PyObject *callable; /* NULL unless it is a call */
    struct class_note *notes;
};

/* What CPython specialises a site for: a class, a function, or the types of the operands. */
struct kind {
    uint64_t key;
    char name[96];
    char family[96];    /* for a class, its topmost base that is written in Python */
    enum cause if_many; /* the cause when a site sees more than one kind */
};

/* 0 is the top of the stack. Borrowed, and None where there is no object. */
PyObject *operand(const struct occasion *occasion, uint32_t from_top);

void kind_of_receiver(PyObject *receiver, struct kind *kind);

/* These start with a zeroed clue and kind. The first calls the others for their opcodes. */
void inspect(const struct occasion *occasion, struct clue *clue, struct kind *kind);
void inspect_attribute(const struct occasion *occasion, struct clue *clue, struct kind *kind);
void inspect_global(const struct occasion *occasion, struct clue *clue, struct kind *kind);

#endif
